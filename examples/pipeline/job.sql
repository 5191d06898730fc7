-- Counts the bids of a Kafka topic in windows of ten seconds, looks each auction's
-- title up in PostgreSQL, and writes the totals there.
--
-- It needs the topic bids, the tables of postgres.sql in the database shop, and
-- PGUSER and PGPASSWORD in the environment. feed.sql makes up bids.
--
--   runnel run job.sql --from state
--
-- Kill it and run that again: it goes on from its last checkpoint, and since totals
-- has a key, rows that are written twice do no harm. To run it on Flink instead:
--
--   runnel run job.sql --from state-on-flink --cluster http://localhost:8081
%load tables.sql

SET 'execution.checkpointing.interval' = '1 s';

INSERT INTO totals SELECT * FROM best_bids;
