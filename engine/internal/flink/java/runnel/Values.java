package runnel;

import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;

/** Writes and reads Flink's internal values, as values.go of the Go package udf does its own. */
final class Values {
    private Values() {}

    static void write(DataOutputStream out, LogicalType type, Object value) throws IOException {
        out.writeBoolean(value != null);
        if (value == null) {
            return;
        }
        List<LogicalType> parts = type.getChildren();
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                out.writeBoolean((Boolean) value);
                break;
            case FLOAT:
            case DOUBLE:
                out.writeDouble(((Number) value).doubleValue());
                break;
            case DECIMAL:
                writeBytes(out, ((DecimalData) value).toBigDecimal().toPlainString().getBytes(StandardCharsets.UTF_8));
                break;
            case CHAR:
            case VARCHAR:
                writeBytes(out, ((StringData) value).toBytes());
                break;
            case BINARY:
            case VARBINARY:
                writeBytes(out, (byte[]) value);
                break;
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                out.writeLong(((TimestampData) value).getMillisecond());
                out.writeLong(((TimestampData) value).getNanoOfMillisecond());
                break;
            case ARRAY:
                writeElements(out, parts, (ArrayData) value);
                break;
            case MAP:
                writeElements(out, parts, ((MapData) value).keyArray(), ((MapData) value).valueArray());
                break;
            case ROW:
                for (int i = 0; i < parts.size(); i++) {
                    write(out, parts.get(i), RowData.createFieldGetter(parts.get(i), i).getFieldOrNull((RowData) value));
                }
                break;
            default:
                out.writeLong(((Number) value).longValue());
        }
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeLong(bytes.length);
        out.write(bytes);
    }

    private static void writeElements(DataOutputStream out, List<LogicalType> types, ArrayData... arrays) throws IOException {
        out.writeLong(arrays[0].size());
        for (int i = 0; i < arrays[0].size(); i++) {
            for (int a = 0; a < arrays.length; a++) {
                write(out, types.get(a), ArrayData.createElementGetter(types.get(a)).getElementOrNull(arrays[a], i));
            }
        }
    }

    static Object read(ByteBuffer in, LogicalType type) {
        if (in.get() == 0) {
            return null;
        }
        List<LogicalType> parts = type.getChildren();
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                return in.get() != 0;
            case TINYINT:
                return (byte) in.getLong();
            case SMALLINT:
                return (short) in.getLong();
            case BIGINT:
            case INTERVAL_DAY_TIME:
                return in.getLong();
            case FLOAT:
                return (float) in.getDouble();
            case DOUBLE:
                return in.getDouble();
            case DECIMAL:
                BigDecimal number = new BigDecimal(new String(readBytes(in), StandardCharsets.UTF_8));
                return DecimalData.fromBigDecimal(number, ((DecimalType) type).getPrecision(), ((DecimalType) type).getScale());
            case CHAR:
            case VARCHAR:
                return StringData.fromBytes(readBytes(in));
            case BINARY:
            case VARBINARY:
                return readBytes(in);
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return TimestampData.fromEpochMillis(in.getLong(), (int) in.getLong());
            case ARRAY:
                Object[] elements = new Object[(int) in.getLong()];
                for (int i = 0; i < elements.length; i++) {
                    elements[i] = read(in, parts.get(0));
                }
                return new GenericArrayData(elements);
            case MAP:
                Map<Object, Object> entries = new LinkedHashMap<>();
                for (long left = in.getLong(); left > 0; left--) {
                    entries.put(read(in, parts.get(0)), read(in, parts.get(1)));
                }
                return new GenericMapData(entries);
            case ROW:
                GenericRowData row = new GenericRowData(parts.size());
                for (int i = 0; i < parts.size(); i++) {
                    row.setField(i, read(in, parts.get(i)));
                }
                return row;
            default:
                return (int) in.getLong();
        }
    }

    private static byte[] readBytes(ByteBuffer in) {
        byte[] bytes = new byte[(int) in.getLong()];
        in.get(bytes);
        return bytes;
    }
}
