"""jupyter console, on a pty."""

import os
import sys
import unittest

import pexpect

COLOUR = r"(?:\x1b\[[\d;]*m)*"


class Console(unittest.TestCase):
    def test_a_statement_of_several_lines_and_a_live_query(self):
        arguments = ["-m", "jupyter_console", "--kernel=runnel-sql", "--no-confirm-exit"]
        arguments.append("--ZMQTerminalInteractiveShell.kernel_is_complete_timeout=120")
        environment = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        console = pexpect.spawn(sys.executable, arguments, env=environment, encoding="utf-8", timeout=120)
        self.addCleanup(console.close)

        def enter(number, *lines):
            console.expect(rf"In \[{COLOUR}{number}{COLOUR}\]:")
            for line in lines:
                console.send(line + "\r")

        enter(1, "SELECT 6 *", "7 AS answer;")
        console.expect("42 │")
        enter(2, "CREATE TABLE t (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '50');")
        enter(3, "SELECT * FROM t;")
        console.expect("live · ")
        console.sendintr()
        console.expect("stopped · ")
        enter(4)
        console.send("exit\r")
        console.expect(pexpect.EOF)
