package runnel;

import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.types.Row;

/** A Go aggregate function. Flink keeps each accumulator as bytes, and the worker nothing. */
public abstract class GoAggregate extends AggregateFunction<Object, Row> {
    private static final long serialVersionUID = 1;

    private transient GoFunction function;

    @Override
    public Row createAccumulator() {
        return new Row(1);
    }

    static byte[] bytesOf(Row accumulator) {
        return (byte[]) accumulator.getField(0);
    }

    public void accumulate(Row accumulator, Object... arguments) {
        accumulator.setField(0, function().ask(GoFunction.ADD, arguments, bytesOf(accumulator)));
    }

    public void retract(Row accumulator, Object... arguments) {
        accumulator.setField(0, function().ask(GoFunction.RETRACT, arguments, bytesOf(accumulator)));
    }

    @Override
    public Object getValue(Row accumulator) {
        return function().resultIn(function().ask(GoFunction.RESULT, null, bytesOf(accumulator)));
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory factory) {
        return function().types().accumulatorTypeStrategy(TypeStrategies.explicit(DataTypes.ROW(DataTypes.BYTES()))).build();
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
