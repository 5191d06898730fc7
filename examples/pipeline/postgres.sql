-- This one is for PostgreSQL: psql shop -f postgres.sql
CREATE TABLE auctions (id int PRIMARY KEY, title text);
INSERT INTO auctions VALUES (1, 'vase'), (2, 'lamp'), (3, 'desk');

CREATE TABLE totals (title text, window_end timestamp(3), bids bigint, best int, PRIMARY KEY (title, window_end));
