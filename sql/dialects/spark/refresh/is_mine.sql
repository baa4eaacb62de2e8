{# The built-in catalog has no users, so there is nothing to ask. #}
