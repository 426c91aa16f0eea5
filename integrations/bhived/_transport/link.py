from bhived._transport.connection import Connection

Link = Connection
