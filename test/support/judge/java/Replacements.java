import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryRowWriter;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.migrate.FileMetaUtils;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;

/** Gives a table another definition, or another table's files. */
final class Replacements {
    /** What Spark's CREATE OR REPLACE TABLE calls. */
    static Object replace(Request request) throws Exception {
        request.catalog().replaceTable(request.identifier(), Definitions.schema(request), false);
        return null;
    }

    static Object drop(Request request) throws Exception {
        request.catalog().dropTable(request.identifier(), false);
        return null;
    }

    /** Makes one schema of all the renames. */
    static Object rename(Request request) throws Exception {
        List<SchemaChange> changes = new ArrayList<>();
        request.textMap("names").forEach(
                (name, newName) -> changes.add(SchemaChange.renameColumn(name, newName)));
        request.catalog().alterTable(request.identifier(), changes, false);
        return null;
    }

    /** Of a column and of the table. */
    static Object comment(Request request) throws Exception {
        String text = request.text("text");
        request.catalog().alterTable(request.identifier(),
                List.of(SchemaChange.updateColumnComment(request.text("column"), text),
                        SchemaChange.updateComment(text)),
                false);
        return null;
    }

    /** Moves a folder's files into the table, as the migration of a Hive table does. */
    static Object adopt(Request request) throws Exception {
        FileStoreTable table = request.table();
        BinaryRow partition = BinaryRow.EMPTY_ROW;
        if (request.has("partition")) {
            partition = new BinaryRow(1);
            BinaryRowWriter writer = new BinaryRowWriter(partition);
            writer.writeInt(0, request.get("partition").intValue());
            writer.complete();
        }
        Path bucket = table.store().pathFactory().bucketPath(partition, 0);
        table.fileIO().mkdirs(bucket);
        List<DataFileMeta> files = FileMetaUtils.construct(table.fileIO(), request.text("format"),
                request.text("folder"), table, file -> true, bucket, new HashMap<>());
        return Commits.hold(List.of(
                FileMetaUtils.createCommitMessage(partition, table.coreOptions().bucket(), files)));
    }
}
