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
    body: ''
    headers: {}
    method: GET
    uri: http://127.0.0.1:1/api/ps
  response:
    body:
      string: '{"models":[]}'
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
    body: '{"model":"absent","messages":[{"role":"system","content":"You are an expert
      Q&A system that is trusted around the world.\nAlways answer the query using
      the provided context information, and not prior knowledge.\nSome rules to follow:\n1.
      Never directly reference the given context in your answer.\n2. Avoid statements
      like ''Based on the context, ...'' or ''The context information ...'' or anything
      along those lines."},{"role":"user","content":"Context information is below.\n---------------------\nTides.\n---------------------\nGiven
      the context information and not prior knowledge, answer the query.\nQuery: ?\nAnswer:
      "}],"options":{},"truncate":false,"shift":false,"stream":false}'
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
