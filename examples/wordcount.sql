-- Word count in SQL. The raw format reads each line as one value.
CREATE TABLE book (line STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/book.txt', 'format' = 'raw');

SELECT word, COUNT(*) AS n
FROM book CROSS JOIN UNNEST(SPLIT(line, ' ')) AS words(word)
GROUP BY word HAVING COUNT(*) > 1
ORDER BY n DESC, word;
