{# A copy that is read a few times and deleted is not worth compressing, and a column of measurements
   should give up on its dictionary early. Row groups are held in memory, so wide files get short ones.
   Each column reserves its largest dictionary at once, so those share a budget. #}
{% set rows = [[2000000 // width, 2048] | max, 122880] | min %}
(
    FORMAT parquet, COMPRESSION uncompressed, WRITE_BLOOM_FILTER false, DICTIONARY_SIZE_LIMIT {{ rows // 25 }},
    STRING_DICTIONARY_PAGE_SIZE_LIMIT {{ [100000000 // width, 1000000] | min }}, ROW_GROUP_SIZE {{ rows }}
)
