interactions:
- request:
    body: ''
    headers: {}
    method: GET
    uri: http://127.0.0.1:1/api/version
  response:
    body:
      string: '{"version":"0.24.0"}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers: {}
    method: GET
    uri: http://127.0.0.1:1/api/version
  response:
    body:
      string: '{"version":"0.24.0"}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"absent"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/show
  response:
    body:
      string: '{"error":"model ''absent'' not found"}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
- request:
    body: '{"messages":[],"model":"absent"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"error":"model ''absent'' not found"}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 404
      message: Not Found
version: 1
