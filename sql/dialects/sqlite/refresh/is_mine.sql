{# Whoever may open the file may change all of it, so there is nothing to ask. #}
