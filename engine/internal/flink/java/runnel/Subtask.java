package runnel;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import runnel.Worker.Frame;

/** Has a worker run one subtask, and keeps its state. The Go package worker describes the frames. */
final class Subtask extends AbstractStreamOperator<byte[]> implements OneInputStreamOperator<byte[], byte[]>, BoundedOneInput {
    private static final long serialVersionUID = 1L;

    private static final char RESTORED = 'R';
    private static final char START = 'S';
    private static final char DATA = 'D';
    private static final char BARRIER = 'B';
    private static final char COMPLETE = 'C';
    private static final char END = 'E';
    private static final char GO_ON = 'G';
    private static final char KEYED_PIECE = 'K';
    private static final char OWN_PIECE = 'O';
    private static final char COMMON_PIECE = 'A';
    private static final char EXHAUSTED = 'X';
    private static final char REPORT = 'Q';
    private static final List<String> COUNTERS = List.of("runnel.rows-read", "runnel.rows-written", "runnel.bytes-read");

    private final int task;
    private final boolean isSource;
    private final boolean stateful;
    private final boolean checkpointed;

    /** A key of each key group. */
    private final int[] keys;

    private transient Worker worker;
    private transient MailboxExecutor mailbox;
    private transient Map<Integer, OutputTag<byte[]>> outputs;
    private transient Report report;

    /** No list is a union: Flink takes no checkpoint of one while only some subtasks have finished. */
    private transient ListState<byte[]> own;

    private transient BroadcastState<Integer, byte[]> common;
    private transient ListState<byte[]> keyed;
    private transient KeyGroupRange keyGroups;

    /** These are for a source. It is held from a barrier until its next turn, which a job that stops does not give. */
    private transient boolean held;

    private transient boolean exhausted;
    private transient volatile CompletableFuture<Void> turn;

    Subtask(int task, boolean isSource, boolean stateful, boolean checkpointed, int[] keys) {
        this.task = task;
        this.isSource = isSource;
        this.stateful = stateful;
        this.checkpointed = checkpointed;
        this.keys = keys;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        TaskInfo info = getRuntimeContext().getTaskInfo();
        keyGroups = KeyGroupRange.EMPTY_KEY_GROUP_RANGE;
        if (!stateful) {
            return; // so a savepoint has nothing of it that a changed job would have to claim
        }
        BytePrimitiveArraySerializer bytes = BytePrimitiveArraySerializer.INSTANCE;
        own = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("own", bytes));
        common = context.getOperatorStateStore().getBroadcastState(new MapStateDescriptor<>("common", IntSerializer.INSTANCE, bytes));
        if (!isSource) {
            keyed = context.getKeyedStateStore().getListState(new ListStateDescriptor<>("keyed", bytes));
            keyGroups = KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
                    keys.length, info.getNumberOfParallelSubtasks(), info.getIndexOfThisSubtask());
        }
    }

    @Override
    public void open() throws Exception {
        TaskInfo info = getRuntimeContext().getTaskInfo();
        outputs = new HashMap<>();
        report = new Report();
        getRuntimeContext().addAccumulator(String.format("runnel.report.%03d.%05d", task, info.getIndexOfThisSubtask()), report);
        mailbox = getContainingTask().getMailboxExecutorFactory().createExecutor(getOperatorConfig().getChainIndex());
        turn = new CompletableFuture<>();
        if (isSource) {
            Pace.CHAINED.set(this);
        }
        worker = new Worker("subtask", isSource ? () -> turn.complete(null) : this::scheduleDrain);
        if (stateful) {
            restore(own.get());
            for (Map.Entry<Integer, byte[]> entry : common.entries()) {
                send(RESTORED, entry.getValue());
            }
        }
        for (int group : keyGroups) {
            setCurrentKey(keys[group]);
            restore(keyed.get());
        }
        String placement = "{\"Task\":" + task + ",\"Subtask\":" + info.getIndexOfThisSubtask() + ",\"Parallelism\":"
                + info.getNumberOfParallelSubtasks() + ",\"Checkpointed\":" + checkpointed + "}";
        send(START, placement.getBytes(StandardCharsets.UTF_8));
    }

    private void restore(Iterable<byte[]> pieces) throws Exception {
        for (byte[] piece : pieces == null ? List.<byte[]>of() : pieces) {
            send(RESTORED, piece);
        }
    }

    @Override
    public void processElement(StreamRecord<byte[]> record) throws Exception {
        send(DATA, record.getValue());
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
        if (stateful) {
            own.clear();
        }
        for (int group : keyGroups) {
            setCurrentKey(keys[group]);
            keyed.clear();
        }
        ask(BARRIER, ByteBuffer.allocate(Long.BYTES).putLong(checkpoint).array());
        held = true;
        turn.complete(null);
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        ask(COMPLETE, ByteBuffer.allocate(Long.BYTES).putLong(checkpoint).array());
    }

    @Override
    public void endInput() throws Exception {
        ask(END, new byte[0]);
    }

    @Override
    public void close() throws Exception {
        if (worker != null) {
            worker.close();
            worker = null;
        }
        super.close();
    }

    /** Passes on a source's next frame. */
    InputStatus takeTurn() throws Exception {
        if (held) {
            held = false;
            send(GO_ON, new byte[0]);
        }
        Frame frame = exhausted ? null : worker.poll();
        if (frame != null) {
            handle(frame);
            return InputStatus.MORE_AVAILABLE;
        }
        return exhausted ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }

    CompletableFuture<Void> nextTurn() {
        if (turn.isDone()) {
            turn = new CompletableFuture<>();
        }
        if (held || exhausted || worker.hasNews()) {
            turn.complete(null);
        }
        return turn;
    }

    private void scheduleDrain() {
        try {
            mailbox.execute(this::drain, "frames of the Go worker");
        } catch (RejectedExecutionException e) {
            // The task is closing.
        }
    }

    /** Takes one frame at a time, so that a busy worker cannot keep barriers waiting. */
    private void drain() throws Exception {
        Frame frame = worker == null ? null : worker.poll();
        if (frame != null) {
            boolean more = worker.hasNews(); // otherwise the next frame announces itself
            handle(frame);
            if (more) {
                scheduleDrain();
            }
        }
    }

    private void send(char kind, byte[] body) throws Exception {
        Frame frame = new Frame(kind, body);
        for (Frame arrived = worker.sendOrTake(frame); arrived != null; arrived = worker.sendOrTake(frame)) {
            handle(arrived);
        }
    }

    /** Sends a frame, and handles all up to the worker's answer. */
    private void ask(char kind, byte[] body) throws Exception {
        send(kind, body);
        for (Frame arrived = worker.take(); arrived.kind != kind; arrived = worker.take()) {
            handle(arrived);
        }
    }

    private void handle(Frame frame) throws Exception {
        ByteBuffer body = ByteBuffer.wrap(frame.body);
        switch (frame.kind) {
            case DATA:
                output.collect(outputs.computeIfAbsent(body.getInt(), Tasks::outputTo), new StreamRecord<>(frame.body));
                break;
            case KEYED_PIECE:
                setCurrentKey(keys[body.getInt()]);
                keyed.add(Arrays.copyOfRange(frame.body, body.position(), body.limit()));
                break;
            case OWN_PIECE:
                if (stateful) {
                    own.add(frame.body);
                }
                break;
            case COMMON_PIECE:
                if (stateful) {
                    common.put(0, frame.body);
                }
                break;
            case EXHAUSTED:
                exhausted = true;
                turn.complete(null);
                break;
            case REPORT:
                for (String name : COUNTERS) {
                    LongCounter counter = getRuntimeContext().getLongCounter(name);
                    counter.add(body.getLong() - counter.getLocalValuePrimitive());
                }
                report.add(StandardCharsets.UTF_8.decode(body).toString());
                break;
            default:
                throw new IllegalStateException("the Go worker has sent a frame of kind " + frame.kind);
        }
    }

    /** Holds the last text that it was given. */
    private static final class Report implements Accumulator<String, String> {
        private static final long serialVersionUID = 1L;
        private volatile String text = "";

        @Override
        public void add(String latest) {
            text = latest;
        }

        @Override
        public String getLocalValue() {
            return text;
        }

        @Override
        public void resetLocal() {
            text = "";
        }

        @Override
        public void merge(Accumulator<String, String> other) {
            text = other.getLocalValue();
        }

        @Override
        public Report clone() {
            Report copy = new Report();
            copy.text = text;
            return copy;
        }
    }
}
