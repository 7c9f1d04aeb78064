package io.dateline.internal.model;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.cql.ColumnDefinition;
import com.datastax.oss.driver.api.core.detach.AttachmentPoint;
import com.datastax.oss.driver.api.core.type.DataType;

/** A column of a result, or a variable of a statement, that no store has described. */
public record ResultColumn(CqlIdentifier getKeyspace, CqlIdentifier getTable, CqlIdentifier getName, DataType getType)
        implements ColumnDefinition {
    @Override
    public boolean isDetached() {
        return false;
    }

    @Override
    public void attach(AttachmentPoint attachmentPoint) {}
}
