package runnel;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.DataTypeUtils;
import org.apache.flink.util.ExceptionUtils;

/**
 * Calls a Go function of SQL in a worker. As SQL can name only a class, the jar has an empty
 * subclass of GoScalar or GoAggregate for each function, and its types under that class's name.
 */
final class GoFunction {
    /** The kinds of request, as in the Go package udf. */
    static final char CALL = 'C', ADD = 'A', RETRACT = 'R', MERGE = 'M', RESULT = 'V';

    /** Flink does not close the functions of all operators. */
    private static final Cleaner CLEANER = Cleaner.create();

    /** The functions of a subtask share a worker, as each one takes time to start. */
    private static final ThreadLocal<Shared> OF_THREAD = ThreadLocal.withInitial(Shared::new);

    private static final class Shared {
        Worker worker;
        int users;
    }

    private final int number;
    private final LogicalType result;
    private final List<LogicalType> params = new ArrayList<>();
    private Shared shared;

    GoFunction(Class<?> subclass) {
        String[] words;
        try {
            words = new String(Worker.resource("functions/" + subclass.getSimpleName()), StandardCharsets.UTF_8).split("\0");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        number = Integer.parseInt(words[0]);
        result = LogicalTypeParser.parse(words[1], subclass.getClassLoader());
        for (int i = 2; i < words.length; i++) {
            params.add(LogicalTypeParser.parse(words[i], subclass.getClassLoader()));
        }
    }

    TypeInference.Builder types() {
        DataType[] arguments = params.stream().map(DataTypeUtils::toInternalDataType).toArray(DataType[]::new);
        return TypeInference.newBuilder()
                .inputTypeStrategy(InputTypeStrategies.explicitSequence(arguments))
                .outputTypeStrategy(TypeStrategies.explicit(DataTypeUtils.toInternalDataType(result)));
    }

    /** Sends accumulators, which are null while empty, and then arguments. Returns the answer. */
    byte[] ask(char request, Object[] arguments, byte[]... accumulators) {
        try {
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(body);
            out.writeLong(number);
            for (byte[] accumulator : accumulators) {
                out.writeLong(accumulator == null ? 0 : accumulator.length);
                out.write(accumulator == null ? new byte[0] : accumulator);
            }
            for (int i = 0; arguments != null && i < arguments.length; i++) {
                Values.write(out, params.get(i), arguments[i]);
            }
            return exchange(new Worker.Frame(request, body.toByteArray()));
        } catch (Exception e) {
            ExceptionUtils.rethrow(e);
            return null;
        }
    }

    private byte[] exchange(Worker.Frame request) throws Exception {
        boolean joins = shared == null;
        if (joins) {
            shared = OF_THREAD.get();
        }
        synchronized (shared) {
            if (joins) {
                shared.users++;
            }
            if (shared.worker == null) {
                shared.worker = new Worker("functions", () -> {});
                CLEANER.register(shared, shared.worker::close);
            }
            shared.worker.sendOrTake(request); // the only one in flight
            return shared.worker.take().body;
        }
    }

    Object resultIn(byte[] answer) {
        return Values.read(ByteBuffer.wrap(answer), result);
    }

    void close() {
        if (shared == null) {
            return;
        }
        synchronized (shared) {
            if (--shared.users == 0 && shared.worker != null) {
                shared.worker.close();
                shared.worker = null;
            }
        }
        shared = null;
    }
}
