package io.dateline.internal.catalog;

import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.layout.AccessPathDdl;
import io.dateline.internal.layout.TableOptions;
import io.dateline.internal.model.AccessPath;
import io.dateline.internal.model.Index;
import io.dateline.internal.model.Table;
import io.dateline.internal.model.View;
import io.dateline.internal.store.StoreClient;
import java.util.List;
import java.util.Optional;

/**
 * Which of a logical table's indexes and views a target gets, and the statements that make them.
 *
 * @param model the store that has them already, whose views give new ones their options
 */
public record TargetPaths(Table table, StoreClient store, StoreClient model) {

    /** All but those that it is known not to support, and those that the settings leave behind. */
    public List<AccessPath> carried() {
        return table.accessPaths().stream()
                .filter(path -> obstacleTo(path).isEmpty() && !table.spec().acknowledges(path.name()))
                .toList();
    }

    /** Why it cannot have one, as a clause, if that is known without trying. */
    public Optional<String> obstacleTo(AccessPath path) {
        return AccessPathDdl.obstacle(table, path, store.schema().release());
    }

    /** The statements that give some tables an index or a view. Blocks. */
    public List<String> create(AccessPath path, List<AccessPathDdl> tables) {
        if (path instanceof View view && !tables.isEmpty()) {
            TableOptions options = optionsOf(view);
            return tables.stream().map(each -> each.createView(view, options)).toList();
        }
        return tables.stream().map(each -> each.createIndex((Index) path)).toList();
    }

    private TableOptions optionsOf(View view) {
        return new TableOptions(
                Futures.await(model.schema().list("*", "views")).stream()
                        .filter(row -> view.name()
                                .equals(AccessPathDdl.ViewLabel.of(String.valueOf(row.getString("comment")))
                                        .map(AccessPathDdl.ViewLabel::view)
                                        .orElse(row.getString("view_name"))))
                        .reduce((earlier, later) -> later)
                        .map(row -> new TableOptions.Model(row, model.schema().release()))
                        .orElse(null),
                store.schema().release());
    }
}
