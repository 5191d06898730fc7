-- Bids in windows of ten seconds. Most bids are a little out of order, which
-- the watermark's delay allows for; the footer counts the two that it does not.
CREATE TABLE bids (
  auction INT, bidder INT, price INT, channel STRING, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '2' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'data/bids.csv', 'format' = 'csv', 'csv.ignore-first-line' = 'true');

SELECT window_start, COUNT(*) AS bids, MAX(price) AS top
FROM TABLE(TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '10' SECOND))
GROUP BY window_start, window_end;
