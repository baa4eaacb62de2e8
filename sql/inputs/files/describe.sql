DESCRIBE SELECT * FROM {{ relation }} AS src
