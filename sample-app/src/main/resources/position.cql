-- The legacy schema, as it was before Dateline. Dateline creates the target's tables, indexes and views itself.
CREATE TABLE position (
    account text,
    vehicle text,
    recorded_at timestamp,
    latitude double,
    longitude double,
    speed int,
    driver text,
    telemetry text,
    PRIMARY KEY ((account, vehicle), recorded_at)
) WITH CLUSTERING ORDER BY (recorded_at DESC);

CREATE INDEX position_by_driver ON position (driver);

CREATE MATERIALIZED VIEW position_by_speed AS
    SELECT account, vehicle, speed, recorded_at, latitude, longitude FROM position
    WHERE account IS NOT NULL AND vehicle IS NOT NULL AND speed IS NOT NULL AND recorded_at IS NOT NULL
    PRIMARY KEY ((account, vehicle), speed, recorded_at)
    WITH CLUSTERING ORDER BY (speed DESC, recorded_at DESC);
