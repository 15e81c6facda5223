import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.paimon.Snapshot;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.IndexManifestFile;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFile;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.Pair;

/** Writes a snapshot's manifests again, for external files that have moved. */
final class Relocation {
    /** Returns the members of the snapshot's file that must change. */
    static Map<String, Object> relocate(Request request) throws Exception {
        FileStoreTable table = request.table();
        Snapshot snapshot = table.snapshot(request.get("snapshot_id").longValue());
        String from = request.text("old_folder");
        UnaryOperator<String> move = path
                -> path == null
                ? null
                : request.text("new_folder") + path.substring(path.indexOf(from) + from.length());

        Map<String, Object> members = new HashMap<>();
        putList(members, "baseManifestList", moveFiles(table, snapshot.baseManifestList(), move));
        putList(members, "deltaManifestList", moveFiles(table, snapshot.deltaManifestList(), move));
        if (snapshot.indexManifest() != null) {
            members.put("indexManifest", moveIndexes(table, snapshot.indexManifest(), move));
        }
        return members;
    }

    private static void putList(Map<String, Object> members, String key, Pair<String, Long> list) {
        members.put(key, list.getLeft());
        members.put(key + "Size", list.getRight());
    }

    private static Pair<String, Long> moveFiles(
            FileStoreTable table, String list, UnaryOperator<String> move) {
        ManifestList lists = table.store().manifestListFactory().create();
        ManifestFile manifests = table.store().manifestFileFactory().create();
        List<ManifestEntry> entries = new ArrayList<>();
        for (ManifestFileMeta manifest : lists.read(list)) {
            for (ManifestEntry entry : manifests.read(manifest.fileName())) {
                String path = move.apply(entry.file().externalPath().orElse(null));
                entries.add(ManifestEntry.create(entry.kind(), entry.partition(), entry.bucket(),
                        entry.totalBuckets(), entry.file().newExternalPath(path)));
            }
        }
        return lists.write(manifests.write(entries));
    }

    private static String moveIndexes(
            FileStoreTable table, String name, UnaryOperator<String> move) {
        IndexManifestFile manifests = table.store().indexManifestFileFactory().create();
        List<IndexManifestEntry> entries = new ArrayList<>();
        for (IndexManifestEntry entry : manifests.read(name)) {
            IndexFileMeta file = entry.indexFile();
            entries.add(new IndexManifestEntry(entry.kind(), entry.partition(), entry.bucket(),
                    new IndexFileMeta(file.indexType(), file.fileName(), file.fileSize(),
                            file.rowCount(), file.dvRanges(), move.apply(file.externalPath()))));
        }
        return manifests.writeWithoutRolling(entries);
    }
}
