package io.dateline.internal.control.upkeep;

import io.dateline.internal.control.agent.TableAgent;
import io.dateline.internal.control.gates.SharedState;
import io.dateline.internal.control.membership.InstanceFigures;
import java.time.Duration;
import java.util.function.Supplier;

/** Tells the other instances this one's mirror and shadow figures, whenever they have changed. */
public final class FiguresUpkeep {
    private final SharedState shared;
    private final TableAgent agent;
    private final Supplier<InstanceFigures> figures;
    private InstanceFigures reported;
    private String reportedAs;

    public FiguresUpkeep(SharedState shared, TableAgent agent, Supplier<InstanceFigures> figures) {
        this.shared = shared;
        this.agent = agent;
        this.figures = figures;
        this.reported = figures.get();
        this.reportedAs = agent.id();
    }

    /** One round. Gives the wait before the next. */
    public Duration turn() {
        InstanceFigures latest = figures.get();
        String id = agent.id();
        if (agent.isRegistered() && !(latest.equals(reported) && id.equals(reportedAs))) {
            shared.members().report(id, latest);
            reported = latest;
            reportedAs = id;
        }
        return shared.settings().poll().multipliedBy(2);
    }
}
