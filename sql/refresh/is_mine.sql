{# Returns: a row if nobody with fewer rights than the current user can have defined `view`.
   An engine without users has no such statement. #}
