-- Exported by runnel [dab6eb0d]

SET 'execution.runtime-mode' = 'batch';
SET 'table.local-time-zone' = 'UTC';

SELECT 1 AS n;
