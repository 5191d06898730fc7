-- Sends a hundred random bids a second to the topic, until it is interrupted.
%load tables.sql

CREATE TABLE random_bids (auction INT, price INT) WITH (
  'connector' = 'datagen', 'rows-per-second' = '100',
  'fields.auction.min' = '1', 'fields.auction.max' = '3', 'fields.price.min' = '1', 'fields.price.max' = '999'
);

INSERT INTO bids SELECT auction, price, CAST(CURRENT_ROW_TIMESTAMP() AS TIMESTAMP(3)) FROM random_bids;
