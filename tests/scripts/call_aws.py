"""Makes one call to the endpoint in AWS_ENDPOINT_URL, and prints the answer as JSON.

Usage: python call_aws.py REGION SERVICE ACTION ARGUMENTS_AS_JSON
"""

import json
import os
import sys

from botocore.session import Session

if __name__ == "__main__":
    region, service, action, arguments = sys.argv[1:]
    client = Session().create_client(service, region, endpoint_url=os.environ["AWS_ENDPOINT_URL"])
    json.dump(getattr(client, action)(**json.loads(arguments)), sys.stdout, default=str)
