# The test cluster. test/servers.sh fills in the words between @ signs.
jobmanager.rpc.address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
jobmanager.rpc.port: @RPC@
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
rest.port: @REST@
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
sql-gateway.endpoint.rest.address: 127.0.0.1
sql-gateway.endpoint.rest.bind-address: 127.0.0.1
sql-gateway.endpoint.rest.port: @GATEWAY@
execution.target: remote
io.tmp.dirs: @FOLDER@/tmp
web.tmpdir: @FOLDER@/tmp

taskmanager.numberOfTaskSlots: 6
taskmanager.load-balance.mode: SLOTS
taskmanager.cpu.cores: 2
taskmanager.memory.task.heap.size: 768m
taskmanager.memory.task.off-heap.size: 128m
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.managed.size: 768m
taskmanager.memory.network.min: 192m
taskmanager.memory.network.max: 192m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
taskmanager.network.sort-shuffle.min-buffers: 64

# A killed TaskManager is missed at the second heartbeat. The timeout is for a busy machine.
heartbeat.interval: 500 ms
heartbeat.timeout: 30 s
metrics.fetcher.update-interval: 500 ms
web.refresh-interval: 200 ms
