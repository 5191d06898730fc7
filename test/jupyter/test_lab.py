"""JupyterLab, driven as a user would."""

import contextlib
import os
import pathlib
import re
import shutil
import tempfile
import unittest

import nbconvert
import nbformat
from playwright.sync_api import expect

import lab

DATA = pathlib.Path(__file__).resolve().parents[2] / "examples" / "data"

BIDS = """CREATE TABLE bids (auction INT, price INT) WITH ('connector' = 'datagen', 'rows-per-second' = '200',
  'fields.auction.min' = '1', 'fields.auction.max' = '8', 'fields.price.min' = '1', 'fields.price.max' = '999');"""
LIVE = "SELECT auction, COUNT(*) AS bids, MAX(price) AS top FROM bids GROUP BY auction;"
CHART = "%plot line SELECT ts, 'auction ' || CAST(auction AS STRING) AS a, price FROM 'data/bids.csv' ORDER BY a;"
WINDOWS = """CREATE TABLE bids (auction INT, bidder INT, price INT, channel STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '2' SECOND)
  WITH ('connector' = 'filesystem', 'path' = 'data/bids.csv', 'format' = 'csv', 'csv.ignore-first-line' = 'true');
CREATE VIEW counts AS SELECT window_end, channel, COUNT(*) AS bids
  FROM TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end, channel;"""
MARKUP = r"<b>bold</b> <img src=x> &amp; $x^2$ \(y\)"

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


class Lab(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        running = contextlib.ExitStack()
        cls.addClassCleanup(running.close)
        cls.root = pathlib.Path(running.enter_context(tempfile.TemporaryDirectory()))
        shutil.copytree(DATA, cls.root / "data")
        cls.address, cls.token = running.enter_context(lab.server(cls.root))
        cls.browser = running.enter_context(lab.browser())

    def open(self, name, *sources):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
        notebook.metadata.kernelspec = {"name": "runnel", "display_name": "runnel"}
        nbformat.write(notebook, self.root / name)
        self.visit(name)

    def visit(self, name, state="Idle"):
        self.page = self.browser.new_page(viewport={"width": 1080, "height": 980})
        self.page.set_default_timeout(PATIENCE_MS)
        self.addCleanup(self.page.close)
        self.page.goto(f"{self.address}/lab/tree/{name}?reset&token={self.token}")
        expect(self.page.get_by_text(re.compile(rf"runnel \| {state}"))).to_be_visible()
        self.command("application:toggle-left-area")

    def command(self, name, **args):
        self.page.evaluate("([name, args]) => window.jupyterapp.commands.execute(name, args).then(() => {})", [name, args])

    def cell(self, index):
        return self.page.locator(".jp-CodeCell").nth(index)

    def run_cell(self, index):
        self.cell(index).locator(".cm-content").click()
        self.page.keyboard.press("Control+Enter")
        return self.cell(index).locator(".jp-OutputArea-output")

    def interrupt(self):
        """Waits for the interrupt to arrive, since it would abort a cell that overtook it."""
        with self.page.expect_response(re.compile("/interrupt")):
            self.page.locator('[data-command="notebook:interrupt-kernel"]').click()
        expect(self.page.get_by_text("runnel | Idle")).to_be_visible()

    def screenshot(self, name):
        if folder := os.environ.get("RUNNEL_SCREENSHOTS"):
            self.page.mouse.move(0, 0)
            self.page.screenshot(path=pathlib.Path(folder) / name)

    def test_live_query_updates_in_place_until_interrupted(self):
        self.open("bids.ipynb", CHART, BIDS, LIVE)
        chart = self.run_cell(0).locator("img")
        expect(chart).to_have_js_property("naturalWidth", 720)
        self.run_cell(1)
        live = self.run_cell(2)
        expect(live).to_contain_text("live · 8 rows")
        expect(live).to_contain_text(re.compile(r"last 10 of \d+,\d+ changes"))
        expect(live).to_have_count(1)
        expect(live.get_by_text("+U").first).to_have_css("color", "rgb(61, 133, 216)")
        self.screenshot("notebook.png")

        self.interrupt()
        expect(live).to_contain_text("stopped · 8 rows")
        expect(live).to_have_count(1)
        expect(live.locator("table").first.locator("tbody tr")).to_have_count(8)

        self.command("apputils:change-theme", theme="JupyterLab Dark")
        self.addCleanup(self.command, "apputils:change-theme", theme="JupyterLab Light")
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
        expect(live.locator("td").first).to_have_css("color", re.compile(r"255, 255, 255"))
        self.screenshot("notebook-dark.png")

    def test_a_background_query_is_watched_again_after_a_reload(self):
        self.open("reload.ipynb", f"{BIDS}\n%%bg\n{LIVE}", "%watch 1", "%jobs", "%cancel 1")
        expect(self.run_cell(0)).to_contain_text("job 1 is running")
        expect(self.run_cell(1)).to_contain_text("live · 8 rows")
        self.command("docmanager:save")

        self.page.close()
        self.visit("reload.ipynb", state="(Busy|Idle|Unknown)")
        self.interrupt()  # the first %watch still has the kernel
        expect(self.run_cell(2)).to_contain_text("running")
        watched = self.run_cell(1)
        expect(self.cell(1).locator(".jp-InputPrompt")).to_have_text("[*]:")
        expect(watched).to_contain_text("live · 8 rows")
        self.interrupt()
        expect(self.cell(1)).to_contain_text("still running")
        expect(self.run_cell(3)).to_contain_text("job 1: cancelled")

    def test_outputs_keep_their_looks_when_untrusted_and_text_stays_text(self):
        self.open("trusted.ipynb", f"SELECT '{MARKUP}' AS `{MARKUP}`, 1 AS n;", CHART, f"{BIDS}\n%explain {LIVE}\n{LIVE}")
        table = self.run_cell(0)
        expect(self.run_cell(1).locator("img")).to_be_visible()
        self.check_table(table)
        self.run_cell(2)
        expect(self.cell(2)).to_contain_text("live · 8 rows")
        self.interrupt()
        expect(self.cell(2)).to_contain_text("stopped · 8 rows")
        self.command("docmanager:save")

        notebook = nbformat.read(self.root / "trusted.ipynb", as_version=4)
        notebook.metadata.title = "changed, so that its signature no longer holds"
        nbformat.write(notebook, self.root / "untrusted.ipynb")
        self.visit("untrusted.ipynb")
        expect(self.page.get_by_title(re.compile("0 of 3 code cells trusted"))).to_be_visible()
        self.check_table(self.cell(0).locator(".jp-OutputArea-output"))
        expect(self.cell(1).locator(".jp-OutputArea-output img")).to_have_js_property("naturalWidth", 720)
        self.page.set_viewport_size({"width": 1080, "height": 1400})
        expect(self.cell(2).get_by_text("+U").first).to_have_css("color", "rgb(61, 133, 216)")
        self.screenshot("untrusted.png")

    def test_the_stepper_works_in_the_notebook_and_in_its_export(self):
        self.open("inside.ipynb", WINDOWS, "%step 100 counts", "%timeline counts", "%why counts", f"%step SELECT '{MARKUP}' AS m;", "%explain counts")
        self.page.set_viewport_size({"width": 1080, "height": 3000})
        self.run_cell(0)
        stepper = self.run_cell(1)
        self.check_stepper(stepper)
        if folder := os.environ.get("RUNNEL_SCREENSHOTS"):
            self.cell(1).screenshot(path=pathlib.Path(folder) / "stepper.png")
        expect(self.run_cell(2).locator("img")).to_have_js_property("naturalWidth", 820)
        expect(self.run_cell(3)).to_contain_text("2 rows came too late")
        marked = self.run_cell(4)
        expect(marked).to_contain_text("<b>bold</b>")
        expect(marked.locator("b, img")).to_have_count(0)
        expect(self.run_cell(5).locator("img")).to_be_visible()
        self.screenshot("inside.png")
        self.command("docmanager:save")

        exported = self.root / "inside.html"
        exported.write_text(nbconvert.HTMLExporter().from_filename(str(self.root / "inside.ipynb"))[0])
        for scripts in (True, False):
            self.page = self.browser.new_page(java_script_enabled=scripts, viewport={"width": 1080, "height": 980})
            self.addCleanup(self.page.close)
            self.page.goto(exported.as_uri())
            steps = self.page.locator(".runnel-stepper").first
            if scripts:
                self.check_stepper(steps)
                continue
            expect(steps.locator("summary:visible")).to_have_count(101)
            steps.get_by_text("is late").click()
            expect(steps.locator("details[open]").first).to_contain_text("1 late")
            self.screenshot("exported.png")

    def check_stepper(self, stepper):
        current = stepper.locator("details:visible")
        expect(current).to_contain_text("Nothing has been read yet")
        stepper.get_by_role("button", name="step ▶").click()
        expect(current).to_contain_text("Row 1 of bids")
        stepper.get_by_role("button", name="late").click()
        expect(current).to_contain_text("when its window 10:00:00–10:00:10 had closed")
        stepper.get_by_role("slider").fill("0")
        stepper.get_by_role("button", name="timer").click()
        expect(current).to_contain_text("The window 10:00:00–10:00:10 fires")
        expect(current.get_by_text("+I")).to_have_count(3)

    def await_mathjax(self):
        """MathJax works in order, so once a new formula is typeset, it has seen all earlier outputs."""
        self.command("notebook:insert-cell-below")
        self.command("notebook:change-cell-to-markdown")
        self.command("notebook:replace-selection", text="$x$")
        self.command("notebook:run-cell")
        expect(self.page.locator(".jp-MarkdownCell mjx-container")).to_have_count(1)
        self.command("notebook:delete-cell")

    def check_table(self, table):
        expect(table.locator("td")).to_have_count(2)
        self.await_mathjax()
        expect(table.locator("td")).to_have_text([MARKUP, "1"])
        expect(table.locator("th").first).to_contain_text(MARKUP)
        expect(table.locator("b, img, mjx-container")).to_have_count(0)
        expect(table.locator("td").first).to_have_css("text-align", "left")

    def test_an_error_stops_run_all(self):
        self.open("error.ipynb", "SELECT prise FROM 'data/bids.csv';", 'fmt.Println("ran")', "SELECT cha")
        self.command("notebook:run-all-cells")
        expect(self.cell(0)).to_contain_text('^^^^^ did you mean "price"?')
        expect(self.page.get_by_text("runnel | Idle")).to_be_visible()
        expect(self.cell(1).locator(".jp-OutputArea-output")).to_have_count(0)

        self.cell(2).locator(".cm-content").click()
        self.page.keyboard.press("End")
        self.page.keyboard.press("Tab")
        expect(self.page.locator(".jp-Completer-item", has_text="CHAR_LENGTH")).to_contain_text("function")
