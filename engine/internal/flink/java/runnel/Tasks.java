package runnel;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.OutputTag;

/** Starts a job with an operator for each of the tasks that the jar lists. */
public final class Tasks {
    private static final TypeInformation<byte[]> FRAMES = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

    private Tasks() {}

    public static void main(String[] args) throws Exception {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(Worker.resource("worker/tasks")));
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        int[] keys = keysOfGroups(in.readInt());
        env.setMaxParallelism(keys.length);
        List<SingleOutputStreamOperator<byte[]>> operators = new ArrayList<>();
        for (int task = 0, count = in.readInt(); task < count; task++) {
            String name = readText(in);
            String uid = readText(in);
            String group = readText(in);
            int parallelism = in.readInt();
            boolean stateful = in.readInt() != 0;
            DataStream<byte[]> input = null;
            for (int inputs = in.readInt(); inputs > 0; inputs--) {
                DataStream<byte[]> frames = operators.get(in.readInt()).getSideOutput(outputTo(task));
                input = input == null ? frames : input.union(frames);
            }
            boolean isSource = input == null;
            if (isSource && !stateful) { // only in batch mode; and sources come first
                env.getCheckpointConfig().disableCheckpointing();
            }
            boolean checkpointed = env.getCheckpointConfig().isCheckpointingEnabled();
            if (isSource) {
                input = env.fromSource(new Pace(), WatermarkStrategy.noWatermarks(), "Go", FRAMES)
                        .uid("pace of " + uid).setParallelism(parallelism).slotSharingGroup(group);
            } else {
                input = input.keyBy(new Address(keys), Types.INT);
            }
            operators.add(input.transform(name, FRAMES, new Subtask(task, isSource, stateful, checkpointed, keys))
                    .uid(uid).setParallelism(parallelism).slotSharingGroup(group));
        }
        env.executeAsync();
    }

    private static String readText(DataInputStream in) throws IOException {
        return new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
    }

    static OutputTag<byte[]> outputTo(int task) {
        return new OutputTag<>("to task " + task, FRAMES);
    }

    /** Returns the least number that Flink puts into each key group. Savepoints hold these keys. */
    private static int[] keysOfGroups(int groups) {
        int[] keys = new int[groups];
        for (int key = 1, found = 0; found < groups; key++) {
            int group = KeyGroupRangeAssignment.assignToKeyGroup(key, groups);
            if (keys[group] == 0) {
                keys[group] = key;
                found++;
            }
        }
        return keys;
    }

    /** Sends a frame to the subtask that has the key group which it names. */
    private static final class Address implements KeySelector<byte[], Integer> {
        private static final long serialVersionUID = 1L;
        private final int[] keys;

        Address(int[] keys) {
            this.keys = keys;
        }

        @Override
        public Integer getKey(byte[] frame) {
            return keys[ByteBuffer.wrap(frame).getInt(Integer.BYTES)];
        }
    }
}
