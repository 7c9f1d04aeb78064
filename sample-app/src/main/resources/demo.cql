-- The demo's other tables. They have no repository: a template writes them, and demo.properties routes them.
CREATE TABLE activity (
    account text,
    hour timestamp,
    vehicle text,
    last_speed int,
    PRIMARY KEY (account, hour, vehicle)
);

CREATE TABLE vehicle (
    account text,
    name text,
    last_seen timestamp,
    PRIMARY KEY (account, name)
);
