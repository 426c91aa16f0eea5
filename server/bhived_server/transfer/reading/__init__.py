"""Files become records. Nothing here touches a hive."""
