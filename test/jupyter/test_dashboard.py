"""The web dashboard, started with %ui and used as a user would."""

import contextlib
import os
import pathlib
import re
import tempfile
import unittest

from jupyter_client.manager import run_kernel
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families  # JupyterLab installs it

import lab

PATIENCE_SECONDS = 60
expect.set_options(timeout=PATIENCE_SECONDS * 1000)

MARKUP = "<b>bold</b> <img src=x>"

SETUP = """SET 'parallelism.default' = '2';
SET 'execution.checkpointing.interval' = '500 ms';
SET 'execution.checkpointing.dir' = 'checkpoints';
CREATE TABLE bids (auction INT, price INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
  WITH ('connector' = 'datagen', 'rows-per-second' = '2000', 'fields.auction.min' = '1', 'fields.auction.max' = '80',
  'fields.price.min' = '1', 'fields.price.max' = '999');
CREATE TABLE totals (auction INT, bids BIGINT) WITH ('connector' = 'blackhole');"""
WINDOWS = """%%bg
INSERT INTO totals SELECT auction, COUNT(*) FROM TABLE(TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '2' SECOND))
WHERE price > 100 GROUP BY window_start, window_end, auction;"""
SLOW = """type Order struct { Shop, N int; At int64 }
orders := env.FromSequence(1, 1e12).Map(func(n int) Order { return Order{n % 500, n, int64(n) + 1767261600000} }).
	AssignTimestampsAndWatermarks(stream.WatermarkStrategy{Timestamp: "At"}).Filter(func(o Order) bool { return o.N%10 > 0 })
orders.KeyBy("Shop").Sum("N").Rebalance().Map(func(o Order) Order {
	if o.N%50 == 0 { time.Sleep(time.Millisecond) }
	return o
}).Name("Price lookup").Discard()
env.ExecuteAsync("orders by shop")"""
QUERY = """%%bg
SELECT b.auction, b.price FROM bids b JOIN (SELECT price, MAX(auction) AS auction FROM bids GROUP BY price) t ON b.auction = t.auction AND b.price = t.price;"""
FAILING = f"""env.Config().Set("restart-strategy.type", "fixed-delay")
env.Config().Set("restart-strategy.fixed-delay.delay", "10 ms")
env.FromElements("tea").Map(func(string) (int, error) {{ return 0, errors.New("{MARKUP} at db://me:hunter2@shop") }}).Print()
env.Execute("{MARKUP}")"""


class Dashboard(unittest.TestCase):
    def setUp(self):
        running = contextlib.ExitStack()
        self.addCleanup(running.close)
        folder = running.enter_context(tempfile.TemporaryDirectory())
        self.kernel = running.enter_context(run_kernel(kernel_name="runnel", cwd=folder))
        self.page = running.enter_context(lab.browser()).new_page(viewport={"width": 1280, "height": 760})
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("console", lambda message: "Content Security Policy" in message.text and self.errors.append(message.text))

    def execute(self, code, status="ok"):
        shown = []
        reply = self.kernel.execute_interactive(code, timeout=PATIENCE_SECONDS, output_hook=lambda message: shown.append(str(message["content"])))
        self.assertEqual(reply["content"]["status"], status, shown)
        return "\n".join(shown)

    def picture(self, name):
        if folder := os.environ.get("RUNNEL_SCREENSHOTS"):
            for theme in ["dark", "light"]:
                self.page.emulate_media(color_scheme=theme)
                self.page.screenshot(path=pathlib.Path(folder) / f"dashboard-{name}-{theme}.png", full_page=True)

    def open_job(self, number):
        self.page.get_by_role("link", name="runnel").click()
        self.page.locator(f'a[href$="&job={number}"]').click()

    def test_a_session(self):
        address = re.search(r"http://127\.0\.0\.1:\d+/#token=[\w-]+", self.execute("%ui"))[0]
        self.page.goto(address.split("#")[0])
        expect(self.page.get_by_role("alert")).to_contain_text("token is missing")
        self.picture("locked")
        self.page.goto(address)
        expect(self.page.get_by_text("No job has run yet")).to_be_visible()
        self.picture("empty")

        for cell in [SETUP, WINDOWS, SLOW, QUERY]:
            self.execute(cell)
        self.execute(FAILING, status="error")
        self.watch_figures_move()
        self.see_backpressure_and_cancel()
        self.see_failures()
        self.see_background_query()
        self.scrape(*address.split("#token="))

        self.page.get_by_role("link", name="Jobs").click()
        expect(self.page.locator(".badge")).to_have_text(["failed", "running", "cancelled", "running"])
        expect(self.page.get_by_role("row").last).to_contain_text("/s")
        self.picture("list")
        self.execute("%ui stop")
        expect(self.page.get_by_role("alert")).to_contain_text("does not answer")
        self.picture("stopped")
        self.assertEqual(self.errors, [])

    def watch_figures_move(self):
        self.open_job(1)
        for title in ["Rows read", "Watermark"]:
            figure = self.page.get_by_role("group", name=title).locator("strong")
            expect(figure).not_to_have_text(figure.inner_text())
        expect(self.page.locator("#step-0")).to_contain_text(re.compile(r"[1-9][\d.]*K?/s"))
        expect(self.page.get_by_role("group", name="State")).to_contain_text(re.compile(r"[1-9]\d* entries"))
        expect(self.page.get_by_role("region", name="Checkpoints")).to_contain_text("chk-")
        expect(self.page.locator("#edges text")).to_contain_text(["HASH(auction)"])
        self.picture("windows")

    def see_backpressure_and_cancel(self):
        self.open_job(2)
        expect(self.page.locator(".task.high").first).to_contain_text("backpressure")
        self.picture("backpressure")
        self.page.once("dialog", lambda question: question.accept())
        self.page.get_by_role("button", name="Cancel job 2").click()
        expect(self.page.locator(".badge")).to_have_text("cancelled")
        self.assertIn("cancelled", self.execute("%jobs"))

    def see_failures(self):
        self.open_job(4)
        expect(self.page.get_by_role("heading", level=1)).to_have_text(MARKUP)
        expect(self.page.locator(".failure")).to_contain_text(["it ended the job", "a restart followed"])
        expect(self.page.locator(".failure pre").first).to_contain_text(re.compile(rf"cell \d+:3:\d+: .*{MARKUP} at db://me:\*\*\*@shop"))
        expect(self.page.locator("main img")).to_have_count(0)
        self.assertNotIn("hunter2", self.page.content())
        self.picture("failure")

    def see_background_query(self):
        self.open_job(3)
        expect(self.page.get_by_role("region", name="Job graph")).to_contain_text("Join")
        self.picture("query")

    def scrape(self, base, token):
        text = self.page.request.get(base + "metrics", headers={"Authorization": f"Bearer {token}"}).text()
        families = {family.name: family for family in text_string_to_metric_families(text)}
        restarts = {sample.labels["job_name"]: sample.value for sample in families["runnel_job_restarts"].samples}
        self.assertEqual(restarts[MARKUP], 1)
