#!/bin/sh
# Installs what the integration tests need: Jupyter, Playwright, DuckDB, tpchgen, Kafka and Flink into .tools/,
# and Debian's Chromium, PostgreSQL, Java and Maven where they are missing.
# Running it again does nothing. With "start", it then starts PostgreSQL and Kafka,
# empty and on loopback; "stop" stops them. A test calls "restart-kafka".
#
# "start-flink" starts a JobManager, two TaskManagers and the SQL gateway on loopback, or
# just the processes that it is given, and "stop-flink" stops them. RUNNEL_FLINK_PORT moves
# the cluster, so that several can run. A test calls "kill-flink" and "launch-flink" with
# one of jobmanager, taskmanager1, taskmanager2 and gateway.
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
stop-flink)
	stop_flink
	exit
	;;
kill-flink)
	kill_flink "$2"
	exit
	;;
launch-flink)
	kill_flink "$2"
	launch_flink "$2"
	exit
	;;
start | start-flink | "") ;;
*)
	echo "usage: test/setup.sh [start | stop | restart-kafka | start-flink [PROCESS...] | stop-flink | kill-flink PROCESS | launch-flink PROCESS]" >&2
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
has javac || install default-jdk-headless
has openssl || install openssl

if ! cmp -s test/kafka/pom.xml .tools/kafka/pom.xml; then
	has mvn || install maven
	rm -rf .tools/kafka
	mvn --quiet --batch-mode -f test/kafka/pom.xml dependency:copy-dependencies -DoutputDirectory="$PWD/.tools/kafka"
	cp test/kafka/pom.xml .tools/kafka/pom.xml
fi

if ! cmp -s test/flink/pom.xml .tools/flink/pom.xml; then
	has mvn || install maven
	rm -rf .tools/flink .tools/pyflink
	version=$(sed -n 's|.*<flink.version>\(.*\)</flink.version>.*|\1|p' test/flink/pom.xml)
	.tools/python/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --target .tools/pyflink "apache-flink-libraries==$version"
	mv .tools/pyflink/pyflink .tools/flink
	rm -r .tools/pyflink
	mvn --quiet --batch-mode -f test/flink/pom.xml dependency:copy-dependencies -DincludeScope=runtime -DexcludeGroupIds=org.slf4j -DoutputDirectory="$PWD/.tools/flink/lib"
	cp test/flink/pom.xml .tools/flink/pom.xml
fi

case "${1-}" in
start) start_servers ;;
start-flink) shift && start_flink "$*" ;;
esac
