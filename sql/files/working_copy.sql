{# A copy that is read a few times and deleted is not worth compressing, and a column of measurements
   should give up on its dictionary early. Row groups are held in memory, so wide files get short ones. #}
(
    FORMAT parquet, COMPRESSION uncompressed, WRITE_BLOOM_FILTER false, DICTIONARY_SIZE_LIMIT 4096,
    ROW_GROUP_SIZE {{ [[2000000 // width, 2048] | max, 122880] | min }}
)
