#!/bin/sh
# Installs what the integration tests need: Jupyter and Playwright into .tools/,
# and Debian's Chromium if there is none on PATH. Running it again does nothing.
set -eu
cd "$(dirname "$0")/.."

if ! cmp -s test/requirements.txt .tools/requirements.txt; then
	python3 -m venv .tools/python
	.tools/python/bin/python -m pip install --quiet --disable-pip-version-check --no-compile -r test/requirements.txt
	cp test/requirements.txt .tools/requirements.txt
fi

if ! command -v chromium >/dev/null && ! command -v chromium-browser >/dev/null && ! command -v google-chrome >/dev/null; then
	if ! command -v apt-get >/dev/null; then
		echo "test/setup.sh: install Chromium, and put it on PATH" >&2
		exit 1
	fi
	as_root=
	[ "$(id -u)" -eq 0 ] || as_root=sudo
	$as_root apt-get update -qq
	$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi
