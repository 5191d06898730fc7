#!/bin/sh
# Installs what the integration tests need: Jupyter, Playwright, DuckDB, tpchgen and Kafka into .tools/,
# and Debian's Chromium, PostgreSQL, Java and Maven where they are missing.
# Running it again does nothing. With "start", it then starts PostgreSQL and Kafka,
# empty and on loopback; "stop" stops them. A test calls "restart-kafka".
set -eu
cd "$(dirname "$0")/.."
. test/servers.sh

case "${1-}" in
stop)
	stop_servers
	exit
	;;
restart-kafka)
	kill_kafka
	launch_kafka
	exit
	;;
start | "") ;;
*)
	echo "usage: test/setup.sh [start | stop | restart-kafka]" >&2
	exit 2
	;;
esac

install() {
	if ! command -v apt-get >/dev/null; then
		echo "test/setup.sh: install $1, and put it on PATH" >&2
		exit 1
	fi
	as_root=
	[ "$(id -u)" -eq 0 ] || as_root=sudo
	$as_root apt-get update -qq
	$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

has() { command -v "$1" >/dev/null; }

if ! cmp -s test/requirements.txt .tools/requirements.txt; then
	python3 -m venv .tools/python
	.tools/python/bin/python -m pip install --quiet --disable-pip-version-check --no-compile -r test/requirements.txt
	cp test/requirements.txt .tools/requirements.txt
fi

has chromium || has chromium-browser || has google-chrome || install chromium fonts-dejavu-core
[ -n "$(postgres_programs)" ] || install postgresql
has java || install default-jre-headless
has openssl || install openssl

if ! cmp -s test/kafka/pom.xml .tools/kafka/pom.xml; then
	has mvn || install maven
	rm -rf .tools/kafka
	mvn --quiet --batch-mode -f test/kafka/pom.xml dependency:copy-dependencies -DoutputDirectory="$PWD/.tools/kafka"
	cp test/kafka/pom.xml .tools/kafka/pom.xml
fi

[ "${1-}" != start ] || start_servers
