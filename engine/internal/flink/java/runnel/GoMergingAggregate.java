package runnel;

import org.apache.flink.types.Row;

/** A Go aggregate function that has Merge. Flink tells by the method's presence. */
public abstract class GoMergingAggregate extends GoAggregate {
    private static final long serialVersionUID = 1;

    public void merge(Row accumulator, Iterable<Row> others) {
        for (Row other : others) {
            accumulator.setField(0, function().ask(GoFunction.MERGE, null, bytesOf(accumulator), bytesOf(other)));
        }
    }
}
