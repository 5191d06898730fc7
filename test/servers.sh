# shellcheck shell=sh
# The servers of the integration tests, for test/setup.sh.

# PostgreSQL does not run as root, and its user may not be able to enter the project.
servers=${TMPDIR:-/tmp}/runnel-test-servers-$(id -u)

postgres_programs() {
	for program in $(command -v initdb || true) /usr/lib/postgresql/*/bin/initdb; do
		[ ! -x "$program" ] || { dirname "$program" && return; }
	done
}

as_postgres() {
	if [ "$(id -u)" -eq 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}

start_postgres() {
	mkdir "$servers/postgres"
	[ "$(id -u)" -ne 0 ] || chown postgres "$servers/postgres"
	echo open-sesame >"$servers/password"
	chmod a+r "$servers/password"
	as_postgres "$(postgres_programs)/initdb" -D "$servers/postgres" --no-sync -E UTF8 --locale=C \
		-U tester -A scram-sha-256 --pwfile="$servers/password" >/dev/null
	as_postgres "$(postgres_programs)/pg_ctl" -D "$servers/postgres" -l "$servers/postgres/log" --silent --wait start \
		-o "-p 15432 -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
}

start_kafka() {
	openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=broker -addext subjectAltName=IP:127.0.0.1 \
		-keyout "$servers/broker.key" -out "$servers/broker.crt" 2>/dev/null
	cat "$servers/broker.key" "$servers/broker.crt" >"$servers/broker.pem"
	sed "s|@SERVERS@|$servers|" test/kafka/server.properties >"$servers/server.properties"
	java -XX:TieredStopAtLevel=1 -cp '.tools/kafka/*' kafka.tools.StorageTool format -c "$servers/server.properties" -t cnVubmVsLXRlc3Qta2Fma2 \
		--add-scram 'SCRAM-SHA-256=[name=tester,password=open-sesame]' \
		--add-scram 'SCRAM-SHA-512=[name=tester,password=open-sesame]' >"$servers/kafka.log" 2>&1 || { cat "$servers/kafka.log" && exit 1; }
	launch_kafka
}

launch_kafka() {
	java -Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp '.tools/kafka/*' kafka.Kafka "$servers/server.properties" \
		</dev/null >>"$servers/kafka.log" 2>&1 &
	echo $! >"$servers/kafka.pid"
}

# The tests wait for the broker, which takes some seconds.
start_servers() {
	stop_servers
	mkdir -m 755 "$servers"
	start_postgres
	start_kafka
}

# kill_server takes a file with a process's number, and a word of its command line,
# as the number may have gone to another process since.
kill_server() {
	[ -f "$1" ] || return 0
	pid=$(cat "$1")
	while ps -ww -o args= -p "$pid" | grep -qF "$2"; do
		kill -9 "$pid" 2>/dev/null || true
		sleep 0.1
	done
}

kill_kafka() { kill_server "$servers/kafka.pid" "$servers/server.properties"; }

# The JobManager answers on this port, and the gateway on the next. A third is for Flink itself.
flink_port=${RUNNEL_FLINK_PORT:-18081}
flink=${TMPDIR:-/tmp}/runnel-test-flink-$(id -u)-$flink_port
flink_processes='jobmanager taskmanager1 taskmanager2 gateway'

launch_flink() {
	name=$1
	case $name in
	jobmanager) set -- org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint --configDir "$flink" ;;
	taskmanager[12]) set -- org.apache.flink.runtime.taskexecutor.TaskManagerRunner --configDir "$flink" -D "taskmanager.resource-id=$name" ;;
	gateway) set -- org.apache.flink.table.gateway.SqlGateway ;;
	*) echo "test/setup.sh: Flink's processes are $flink_processes" >&2 && exit 2 ;;
	esac
	jars=$PWD/.tools/flink/lib
	(
		cd "$flink"
		FLINK_CONF_DIR=$flink java -Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn256m -XX:MetaspaceSize=256m \
			--add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED \
			-Dfile.encoding=UTF-8 -Duser.timezone=UTC -Djava.io.tmpdir="$flink/tmp" -Dlog4j2.configurationFile="$flink/log4j2.properties" \
			-cp "$jars/*" "$@" </dev/null >>"$name.log" 2>&1 &
		echo $! >"$name.pid"
	)
}

kill_flink() { kill_server "$flink/$1.pid" "$flink/tmp"; }

# The tests wait for the cluster, too.
start_flink() {
	stop_flink
	mkdir -p "$flink/tmp"
	sed "s|@FOLDER@|$flink|; s|@REST@|$flink_port|; s|@GATEWAY@|$((flink_port + 1))|; s|@RPC@|$((flink_port + 2))|" \
		test/flink/config.yaml >"$flink/config.yaml"
	cp test/flink/log4j2.properties "$flink"
	for process in ${1:-$flink_processes}; do launch_flink "$process"; done
}

stop_flink() {
	for process in $flink_processes; do kill_flink "$process"; done
	rm -rf "$flink"
}

stop_servers() {
	kill_kafka
	if [ -d "$servers/postgres" ] && as_postgres "$(postgres_programs)/pg_ctl" -D "$servers/postgres" status >/dev/null 2>&1; then
		as_postgres "$(postgres_programs)/pg_ctl" -D "$servers/postgres" --silent -m immediate stop
	fi
	rm -rf "$servers"
}
