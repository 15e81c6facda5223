import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.Path;
import org.apache.paimon.index.GlobalIndexMeta;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.operation.BaseAppendFileStoreWrite;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.Range;

/** Writes new files and describes them, without committing. */
final class Writes {
    /** Tables with deletion vectors spill their lookups to disk. */
    static IOManager spillSpace() {
        return IOManager.create(System.getProperty("java.io.tmpdir"));
    }

    static List<CommitMessage> rows(Request request) throws Exception {
        boolean overwrites = request.get("overwrite").booleanValue();
        try (Sink sink = new Sink(request.table(), "judge", overwrites)) {
            sink.add(request);
            return sink.prepareCommit(BatchWriteBuilder.COMMIT_IDENTIFIER);
        }
    }

    /** Writes one column anew for each Data Evolution group that holds one of the given keys. */
    static List<CommitMessage> columnUpdate(Request request) throws Exception {
        FileStoreTable table = request.table();
        RowType written = table.rowType().project(List.of(request.text("column")));
        DataType keyType = table.rowType().getField(request.text("key")).type();
        Map<Object, Object> newValues = new HashMap<>();
        for (JsonNode pair : request.get("values")) {
            newValues.put(Values.parse(pair.get(0), keyType),
                    Values.parse(pair.get(1), written.getTypeAt(0)));
        }
        Map<Long, Object> keys = Reads.byRowId(table, request.text("key"));
        Map<Long, Object> oldValues = Reads.byRowId(table, request.text("column"));

        List<CommitMessage> messages = new ArrayList<>();
        for (ManifestEntry anchor : Listings.anchors(table)) {
            Range range = anchor.file().nonNullRowIdRange();
            List<Object> column = new ArrayList<>();
            boolean touched = false;
            // Deleted rows keep their places, as NULLs.
            for (long rowId = range.from; rowId <= range.to; rowId++) {
                touched |= newValues.containsKey(keys.get(rowId));
                column.add(newValues.getOrDefault(keys.get(rowId), oldValues.get(rowId)));
            }
            if (touched) {
                messages.add(columnFile(table, anchor, written, column));
            }
        }
        return messages;
    }

    private static CommitMessage columnFile(FileStoreTable table, ManifestEntry anchor,
            RowType written, List<Object> column) throws Exception {
        BaseAppendFileStoreWrite write = (BaseAppendFileStoreWrite) table.store().newWrite("judge");
        write.withWriteType(written);
        for (Object value : column) {
            write.write(anchor.partition(), anchor.bucket(), GenericRow.of(value));
        }
        CommitMessageImpl unplaced =
                (CommitMessageImpl) write.prepareCommit(true, BatchWriteBuilder.COMMIT_IDENTIFIER)
                        .get(0);
        write.close();

        List<DataFileMeta> files = new ArrayList<>();
        long firstRowId = anchor.file().nonNullFirstRowId();
        for (DataFileMeta file : unplaced.newFilesIncrement().newFiles()) {
            files.add(file.assignFirstRowId(firstRowId));
            firstRowId += file.rowCount();
        }
        return Commits.message(anchor.partition(), anchor.bucket(), table,
                new DataIncrement(files, List.of(), List.of()));
    }

    /** A global-index entry over the first group, with every field set. Its file is a stand-in. */
    static List<CommitMessage> globalIndexEntry(Request request) throws Exception {
        FileStoreTable table = request.table();
        ManifestEntry anchor = Listings.anchors(table).get(0);
        Range range = anchor.file().nonNullRowIdRange();
        String name = "global-index-" + UUID.randomUUID();
        String content = "not an index";
        table.fileIO().writeFile(new Path(table.location(), "index/" + name), content, false);

        int fieldId = table.rowType().getField(request.text("column")).id();
        GlobalIndexMeta meta = new GlobalIndexMeta(range.from, range.to, fieldId,
                new int[] {fieldId + 1}, new byte[] {1, 2}, new byte[] {3});
        IndexFileMeta file =
                new IndexFileMeta("stand-in", name, content.length(), range.count(), meta, null);
        return List.of(Commits.message(anchor.partition(), anchor.bucket(), table,
                DataIncrement.indexIncrement(List.of(file))));
    }
}
