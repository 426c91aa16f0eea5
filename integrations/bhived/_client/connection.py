from bhived._client.options import BhivedClients as BhivedClients
from bhived._client.options import ConnectionOptions as ConnectionOptions
