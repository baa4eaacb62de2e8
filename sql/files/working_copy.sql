{# A copy that is read a few times and deleted is not worth compressing. Row groups are held in
   memory while they are written, so wide files get short ones. #}
(FORMAT parquet, COMPRESSION uncompressed, WRITE_BLOOM_FILTER false, ROW_GROUP_SIZE {{ [[2000000 // width, 2048] | max, 122880] | min }})
