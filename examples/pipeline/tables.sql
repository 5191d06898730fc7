-- The tables of job.sql, and its query as a view. To look before you run it:
--
--   runnel --init tables.sql
--   runnel> SELECT * FROM best_bids;

-- Without this, a partition that gets no bids would keep every window open.
SET 'table.exec.source.idle-timeout' = '30 s';

CREATE TABLE bids (
  auction INT, price INT, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '2' SECOND
) WITH (
  'connector' = 'kafka', 'topic' = 'bids', 'properties.bootstrap.servers' = 'localhost:9092',
  'scan.startup.mode' = 'earliest-offset', 'format' = 'json'
);

CREATE TABLE auctions (id INT, title STRING) WITH (
  'connector' = 'jdbc', 'url' = 'jdbc:postgresql://localhost:5432/shop', 'table-name' = 'auctions',
  'username' = '${env:PGUSER}', 'password' = '${env:PGPASSWORD}'
);

CREATE TABLE totals (
  title STRING, window_end TIMESTAMP(3), bids BIGINT, best INT,
  PRIMARY KEY (title, window_end) NOT ENFORCED
) WITH (
  'connector' = 'jdbc', 'url' = 'jdbc:postgresql://localhost:5432/shop', 'table-name' = 'totals',
  'username' = '${env:PGUSER}', 'password' = '${env:PGPASSWORD}'
);

CREATE VIEW best_bids AS
SELECT title, window_end, bids, best
FROM (
  SELECT auction, window_end, COUNT(*) AS bids, MAX(price) AS best
  FROM TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '10' SECOND)
  GROUP BY auction, window_start, window_end
) JOIN auctions FOR SYSTEM_TIME AS OF PROCTIME() ON id = auction;
