import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.options.ConfigOption;
import org.apache.paimon.options.FallbackKey;
import org.apache.paimon.options.MemorySize;
import org.apache.paimon.options.Options;
import org.apache.paimon.shade.org.apache.orc.OrcConf;

/** Lists the table options of the release on the class path. */
final class KnownOptions {
    private static final List<String> PAIMON_CLASSES = List.of("CoreOptions", "format.OrcOptions",
            "format.avro.AvroFileFormat", "format.csv.CsvOptions", "format.json.JsonOptions",
            "format.text.TextOptions", "iceberg.IcebergOptions",
            "globalindex.bitmap.BitmapGlobalIndexOptions",
            "globalindex.bitmap.MultiValueGlobalIndexOptions",
            "globalindex.btree.BTreeIndexOptions", "globalindex.fmindex.FMGlobalIndexOptions",
            "globalindex.sorted.SortedIndexOptions");

    private static final List<String> PARQUET_CLASSES =
            List.of("ParquetInputFormat", "ParquetOutputFormat");

    /** Each with its type, default, choices and old keys. */
    static Object described(Request request) throws Exception {
        List<Map<String, Object>> options = new ArrayList<>();
        for (String name : PAIMON_CLASSES) {
            for (Object constant : constants("org.apache.paimon." + name)) {
                if (constant instanceof ConfigOption<?> option) {
                    options.add(describe(option, request.textMap("defaults").get(option.key())));
                }
            }
        }
        return options;
    }

    /** Paimon hands a table's options on to ORC and Parquet, which have only names for theirs. */
    static Object formatKeys(Request request) throws Exception {
        List<String> keys = new ArrayList<>();
        for (OrcConf option : OrcConf.values()) {
            keys.add(option.getAttribute());
        }
        for (String name : PARQUET_CLASSES) {
            for (Object constant :
                    constants("org.apache.paimon.shade.org.apache.parquet.hadoop." + name)) {
                if (constant instanceof String key && key.startsWith("parquet.")) {
                    keys.add(key);
                }
            }
        }
        return keys;
    }

    private static List<Object> constants(String className) throws Exception {
        List<Object> constants = new ArrayList<>();
        for (Field field : Class.forName(className).getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers())) {
                field.setAccessible(true);
                constants.add(field.get(null));
            }
        }
        return constants;
    }

    /** Java parses our default, since "1 h" and "60 min" are the same. */
    private static Map<String, Object> describe(ConfigOption<?> option, String ourDefault)
            throws Exception {
        Method getType = ConfigOption.class.getDeclaredMethod("getClazz");
        getType.setAccessible(true);
        Class<?> type = (Class<?>) getType.invoke(option);
        Object ours = ourDefault == null
                ? null
                : new Options(Map.of(option.key(), ourDefault)).get(option);
        Object javas = option.defaultValue();
        List<String> oldKeys = new ArrayList<>();
        for (FallbackKey key : option.fallbackKeys()) {
            oldKeys.add(key.getKey());
        }

        Map<String, Object> fields = new HashMap<>();
        fields.put("key", option.key());
        fields.put("type", type.isEnum() ? "Enum" : type.getSimpleName());
        fields.put("default", String.valueOf(isEmpty(javas) ? null : comparable(javas)));
        fields.put("our_default", String.valueOf(comparable(ours)));
        fields.put("old_keys", oldKeys);
        fields.put("choices",
                type.isEnum()
                        ? Arrays.stream(type.getEnumConstants()).map(Object::toString).toList()
                        : List.of());
        fields.put("immutable", CoreOptions.IMMUTABLE_OPTIONS.contains(option.key()));
        return fields;
    }

    private static boolean isEmpty(Object value) {
        return "".equals(value) || Map.of().equals(value);
    }

    private static Object comparable(Object value) {
        if (value instanceof MemorySize size) {
            return size.getBytes();
        }
        return value instanceof Duration duration ? duration.toMillis() : value;
    }
}
