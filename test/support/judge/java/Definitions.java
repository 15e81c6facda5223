import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.types.DataTypeJsonParser;

/** Creates tables and changes their schemas. Types are spelled as in a schema file. */
final class Definitions {
    static Schema schema(Request request) throws Exception {
        Schema.Builder schema = Schema.newBuilder();
        for (JsonNode column : request.get("columns")) {
            schema.column(column.get(0).textValue(),
                    DataTypeJsonParser.parseDataType(column.get(1)), column.path(2).textValue());
        }
        schema.primaryKey(request.texts("primary_key"));
        schema.partitionKeys(request.texts("partitioned_by"));
        schema.options(request.textMap("table_options"));
        return schema.build();
    }

    static Object create(Request request) throws Exception {
        request.catalog().createDatabase(request.text("database"), true);
        request.catalog().createTable(request.identifier(), schema(request), false);
        return null;
    }

    static Object alter(Request request) throws Exception {
        request.catalog().alterTable(request.identifier(), change(request), false);
        return null;
    }

    private static SchemaChange change(Request request) {
        String name = request.text("name");
        String[] path = name.split("\\.");
        JsonNode value = request.get("value");
        switch (request.text("change")) {
            case "set_option":
                return value == null || value.isNull()
                        ? SchemaChange.removeOption(name)
                        : SchemaChange.setOption(name, value.textValue());
            case "add":
                return SchemaChange.addColumn(path, DataTypeJsonParser.parseDataType(value), null,
                        request.get("first").asBoolean()
                                ? SchemaChange.Move.first(path[path.length - 1])
                                : null);
            case "drop":
                return SchemaChange.dropColumn(path);
            case "rename":
                return SchemaChange.renameColumn(path, value.textValue());
            case "retype":
                return SchemaChange.updateColumnType(
                        path, DataTypeJsonParser.parseDataType(value), true);
            case "move_first":
                return SchemaChange.updateColumnPosition(SchemaChange.Move.first(name));
            case "allow_nulls":
                return SchemaChange.updateColumnNullability(path, true);
            default:
                throw new IllegalArgumentException("unknown change " + request.text("change"));
        }
    }
}
