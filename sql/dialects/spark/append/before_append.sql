{# A session remembers which files a table has. #}
REFRESH TABLE {{ table }}
