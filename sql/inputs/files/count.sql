SELECT count(*) FROM {{ relation }} AS src
