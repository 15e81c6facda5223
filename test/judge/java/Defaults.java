import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.schema.SchemaChange;

/** Gives columns their defaults. Java checks that it can cast each. */
final class Defaults {
    static Object set(Request request) throws Exception {
        List<SchemaChange> changes = new ArrayList<>();
        request.textMap("defaults").forEach((column, text) ->
                changes.add(SchemaChange.updateColumnDefaultValue(new String[] {column}, text)));
        request.catalog().alterTable(request.identifier(), changes, false);
        return null;
    }
}
