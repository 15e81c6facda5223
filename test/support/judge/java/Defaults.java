import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.schema.SchemaChange;

/** Gives columns their defaults. Java checks that it can cast each. */
final class Defaults {
    static Object set(Request request) throws Exception {
        List<SchemaChange> changes = new ArrayList<>();
        for (Map.Entry<String, String> entry : request.textMap("defaults").entrySet()) {
            String[] column = {entry.getKey()};
            changes.add(SchemaChange.updateColumnDefaultValue(column, entry.getValue()));
        }
        request.catalog().alterTable(request.identifier(), changes, false);
        return null;
    }
}
