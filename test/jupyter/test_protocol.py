"""Jupyter's conformance tests for both kernels, and the life of the process."""

import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest

import jupyter_kernel_test as jkt
import zmq
from jupyter_client.manager import KernelManager, start_new_kernel

TIMEOUT = jkt.TIMEOUT = 120


class Samples:
    """What holds for both kernels.

    One sample does not apply: help is an output, and not a page.
    """

    code_generate_error = "SELECT prise FROM (VALUES (1)) AS t(price);"
    code_display_data = [{"code": "%%bg\nSELECT 1;", "mime": "text/html"}]
    code_inspect_sample = "SELECT CHAR_LENGTH"
    code_history_pattern = "SELECT 6*7;"
    supported_history_operations = ("tail", "range", "search")
    # The progress of a slow query is cleared away.
    code_clear_output = """
        CREATE TABLE slow (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10', 'number-of-rows' = '20');
        SELECT COUNT(*) FROM slow;"""


class Runnel(Samples, jkt.KernelTests):
    kernel_name = "runnel"
    language_name = "go"
    file_extension = ".runnel"
    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "oops")'
    completion_samples = [
        {"text": "strings.ToUpp", "matches": ["ToUpper", "ToUpperSpecial"]},
        {"text": "%tab", "matches": ["%tables"]},
    ]
    complete_code_samples = ["1 + 1", "func f() {}", "SELECT 1;", "%tables"]
    incomplete_code_samples = ["func f() {", "x := []int{1,", "SELECT 1 FROM"]
    invalid_code_samples = ["f(1))", "SELECT FROM;"]
    code_execute_result = [
        {"code": "1 + 2", "result": "3"},
        {"code": 'strings.ToUpper("é")', "result": '"É"'},
        {"code": "SELECT 6 * 7;", "mime": "text/html"},
    ]


class RunnelSQL(Samples, jkt.KernelTests):
    kernel_name = "runnel-sql"
    language_name = "sql"
    file_extension = ".sql"
    code_hello_world = """
        CREATE TABLE greetings (line STRING) WITH ('connector' = 'print');
        INSERT INTO greetings VALUES ('hello, world');"""
    code_stderr = '%%go\nfmt.Fprintln(os.Stderr, "oops")'
    completion_samples = [{"text": "SELECT CHAR_LEN", "matches": ["CHAR_LENGTH"]}]
    complete_code_samples = ["SELECT 1;", "%tables"]
    incomplete_code_samples = ["SELECT 1 FROM", "SELECT 'a;"]
    invalid_code_samples = ["SELECT FROM;", "n := 1;"]
    code_execute_result = [
        {"code": "SELECT 6 * 7;", "mime": "text/html"},
        {"code": "VALUES (1), (2);", "mime": "text/plain"},
    ]


class Welcome(jkt.IopubWelcomeTests):
    kernel_name = "runnel"
    support_iopub_welcome = True


class WelcomeSQL(Welcome):
    kernel_name = "runnel-sql"


class Process(unittest.TestCase):
    def start(self, **options):
        self.manager = KernelManager(kernel_name="runnel", **options)
        self.manager.start_kernel()
        self.addCleanup(self.manager.shutdown_kernel)
        self.client = self.manager.client()
        self.client.start_channels()
        self.addCleanup(self.client.stop_channels)
        self.client.wait_for_ready(TIMEOUT)

    def execute(self, code, on_text=lambda: None, **options):
        printed = []

        def collect(message):
            if message["msg_type"] == "stream":
                printed.append(message["content"]["text"])
                on_text()

        reply = self.client.execute_interactive(code, timeout=TIMEOUT, output_hook=collect, **options)
        return reply["content"], "".join(printed)

    def test_signal_interrupts_the_cell_and_not_the_kernel(self):
        self.start()
        self.execute("kept := 7")
        reply, _ = self.execute("fmt.Println(1)\nfor {}", on_text=lambda: self.manager.signal_kernel(signal.SIGINT))
        self.assertEqual(reply["ename"], "interrupted")
        self.assertEqual(self.execute("fmt.Print(kept)")[1], "7")

    def test_signal_while_idle_harms_nothing(self):
        self.start()
        process = self.manager.provisioner.process
        self.manager.signal_kernel(signal.SIGINT)
        self.assertEqual(self.client.kernel_info(reply=True, timeout=TIMEOUT)["content"]["status"], "ok")
        self.client.shutdown()
        self.assertEqual(process.wait(TIMEOUT), 0)

    def test_restart_starts_afresh_on_the_same_ports(self):
        self.start()
        self.execute("kept := 7")
        process = self.manager.provisioner.process
        self.manager.restart_kernel()
        self.assertEqual(process.returncode, 0)
        self.client.wait_for_ready(TIMEOUT)
        reply, _ = self.execute("kept")
        self.assertEqual((reply["status"], reply["execution_count"]), ("error", 1))

    def test_input(self):
        self.start()
        code = 'var name string\nfmt.Scanln(&name)\nfmt.Print("hello, ", name)'
        _, printed = self.execute(code, allow_stdin=True, stdin_hook=lambda _: self.client.input("wörld"))
        self.assertEqual(printed, "hello, wörld")

    def test_ipc_transport(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.start(transport="ipc", ip=os.path.join(folder.name, "kernel"))
        self.assertEqual(self.execute("fmt.Print(6 * 7)")[1], "42")

    def test_heartbeat_of_libzmq(self):
        self.start()
        with zmq.Context() as context, context.socket(zmq.REQ) as heart:
            heart.linger, heart.rcvtimeo, heart.heartbeat_ivl, heart.heartbeat_timeout = 0, TIMEOUT * 1000, 50, 5000
            heart.connect(f"tcp://{self.manager.ip}:{self.manager.hb_port}")
            for beat in (b"one", b"two"):
                heart.send(beat)
                self.assertEqual(heart.recv(), beat)
                time.sleep(0.2)  # lets libzmq's own pings in between; nothing depends on how many

    def test_kernel_ends_with_its_parent(self):
        # The kernel inherits the pipe, so reading it ends only when both have.
        subprocess.run([sys.executable, __file__], stdout=subprocess.PIPE, timeout=TIMEOUT, check=True)


if __name__ == "__main__":
    start_new_kernel(kernel_name="runnel")
    os._exit(0)
