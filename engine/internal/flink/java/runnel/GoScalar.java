package runnel;

import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.TypeInference;

/** A Go scalar function, or a table function that gives its rows as an array. */
public abstract class GoScalar extends ScalarFunction {
    private static final long serialVersionUID = 1;

    private transient GoFunction function;

    public Object eval(Object... arguments) {
        return function().resultIn(function().ask(GoFunction.CALL, arguments));
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory factory) {
        return function().types().build();
    }

    GoFunction function() {
        if (function == null) {
            function = new GoFunction(getClass());
        }
        return function;
    }

    /** It may have effects, and must not run where the job is planned. */
    @Override
    public boolean isDeterministic() {
        return false;
    }

    @Override
    public void close() {
        function().close();
    }
}
