import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.BinaryVector;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.BlobData;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.IntType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.types.VectorType;
import org.apache.paimon.utils.InternalRowUtils;

/** Paimon's values to JSON and back. What JSON has no type for travels as {"tag": "text"}. */
final class Values {
    private static final long NANOS_PER_MILLI = 1_000_000;

    static GenericRow parseRow(JsonNode json, RowType type) {
        if (json.size() != type.getFieldCount()) {
            throw new IllegalArgumentException(json + " does not fit " + type);
        }
        GenericRow row = new GenericRow(json.size());
        for (int i = 0; i < json.size(); i++) {
            row.setField(i, parse(json.get(i), type.getTypeAt(i)));
        }
        return row;
    }

    static Object parse(JsonNode json, DataType type) {
        if (json.isNull()) {
            return null;
        }
        String text = json.isObject() ? json.elements().next().asText() : json.asText();
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                return json.booleanValue();
            case TINYINT:
                return Byte.valueOf(text);
            case SMALLINT:
                return Short.valueOf(text);
            case INTEGER:
                return Integer.valueOf(text);
            case BIGINT:
                return Long.valueOf(text);
            case FLOAT:
                return Float.valueOf(text);
            case DOUBLE:
                return Double.valueOf(text);
            case DECIMAL:
                return parseDecimal(text, (DecimalType) type);
            case CHAR:
            case VARCHAR:
                return parseString(json, text);
            case BINARY:
            case VARBINARY:
                return HexFormat.of().parseHex(text);
            case BLOB:
                return new BlobData(HexFormat.of().parseHex(text));
            case DATE:
                return (int) LocalDate.parse(text).toEpochDay();
            case TIME_WITHOUT_TIME_ZONE:
                return (int) (LocalTime.parse(text).toNanoOfDay() / NANOS_PER_MILLI);
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return parseTimestamp(text);
            case ARRAY:
                return parseArray(json, (ArrayType) type);
            case VECTOR:
                DataType element = ((VectorType) type).getElementType();
                return BinaryVector.fromInternalArray(
                        parseArray(json, new ArrayType(element)), element);
            case MAP:
            case MULTISET:
                return parseMap(json, asMap(type));
            case VARIANT:
                return GenericVariant.fromJson(text);
            case ROW:
                return parseRow(json, (RowType) type);
            default:
                throw new IllegalArgumentException("cannot write " + type);
        }
    }

    private static Decimal parseDecimal(String text, DecimalType type) {
        return Decimal.fromBigDecimal(new BigDecimal(text), type.getPrecision(), type.getScale());
    }

    /** Bytes are taken unchecked, which is how a test writes invalid UTF-8. */
    private static BinaryString parseString(JsonNode json, String text) {
        return json.has("bytes") ? BinaryString.fromBytes(HexFormat.of().parseHex(text))
                                 : BinaryString.fromString(text);
    }

    private static Timestamp parseTimestamp(String text) {
        return Timestamp.fromLocalDateTime(LocalDateTime.parse(text));
    }

    private static GenericArray parseArray(JsonNode json, ArrayType type) {
        List<Object> elements = new ArrayList<>();
        json.forEach(element -> elements.add(parse(element, type.getElementType())));
        return new GenericArray(elements.toArray());
    }

    private static MapType asMap(DataType type) {
        return type instanceof MultisetType multiset
                ? new MapType(multiset.getElementType(), new IntType())
                : (MapType) type;
    }

    /** A map is a list of pairs, since JSON's keys can only be strings. */
    private static GenericMap parseMap(JsonNode json, MapType type) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (JsonNode pair : json) {
            entries.put(
                    parse(pair.get(0), type.getKeyType()), parse(pair.get(1), type.getValueType()));
        }
        return new GenericMap(entries);
    }

    static List<Object> printRow(InternalRow row, RowType type) {
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < type.getFieldCount(); i++) {
            values.add(print(field(row, type, i), type.getTypeAt(i)));
        }
        return values;
    }

    /** A field's value, which stays valid when the reader moves on. */
    static Object field(InternalRow row, RowType type, int position) {
        DataType fieldType = type.getTypeAt(position);
        if (row.isNullAt(position)) {
            return null;
        }
        Object value = InternalRow.createFieldGetter(fieldType, position).getFieldOrNull(row);
        return value instanceof Blob blob ? new BlobData(blob.toData())
                                          : InternalRowUtils.copy(value, fieldType);
    }

    static Object print(Object value, DataType type) {
        if (value == null) {
            return null;
        }
        switch (type.getTypeRoot()) {
            case BOOLEAN:
            case TINYINT:
            case SMALLINT:
            case INTEGER:
            case BIGINT:
                return value;
            case FLOAT:
            case DOUBLE:
                return tagged("float", ((Number) value).doubleValue());
            case DECIMAL:
                return tagged("decimal", ((Decimal) value).toBigDecimal().toPlainString());
            case CHAR:
            case VARCHAR:
                return value.toString();
            case BINARY:
            case VARBINARY:
                return printBytes((byte[]) value);
            case BLOB:
                return printBytes(((Blob) value).toData());
            case DATE:
                return tagged("date", LocalDate.ofEpochDay((Integer) value));
            case TIME_WITHOUT_TIME_ZONE:
                return tagged("time", LocalTime.ofNanoOfDay((Integer) value * NANOS_PER_MILLI));
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                return tagged("timestamp", ((Timestamp) value).toLocalDateTime());
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return tagged("instant", ((Timestamp) value).toLocalDateTime());
            case ARRAY:
                return printArray((InternalArray) value, ((ArrayType) type).getElementType());
            case VECTOR:
                return printArray((InternalArray) value, ((VectorType) type).getElementType());
            case MAP:
            case MULTISET:
                return printMap((InternalMap) value, asMap(type));
            case ROW:
                return Map.of("row", printRow((InternalRow) value, (RowType) type));
            case VARIANT:
                return tagged("variant", ((Variant) value).toJson());
            default:
                throw new IllegalArgumentException("cannot read " + type);
        }
    }

    private static List<Object> printArray(InternalArray array, DataType element) {
        InternalArray.ElementGetter getter = InternalArray.createElementGetter(element);
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < array.size(); i++) {
            values.add(print(getter.getElementOrNull(array, i), element));
        }
        return values;
    }

    private static Object printMap(InternalMap map, MapType type) {
        return Map.of("map",
                List.of(printArray(map.keyArray(), type.getKeyType()),
                        printArray(map.valueArray(), type.getValueType())));
    }

    static Object printBytes(byte[] bytes) {
        return bytes == null ? null : tagged("bytes", HexFormat.of().formatHex(bytes));
    }

    static Object tagged(String tag, Object value) {
        return Map.of(tag, value.toString());
    }
}
