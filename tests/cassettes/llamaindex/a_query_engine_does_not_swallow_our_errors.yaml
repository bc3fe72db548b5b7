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
      string: '{"models":[{"name":"minilm:latest","model":"minilm:latest","size":85149696,"digest":"6cf97aa9ab2e7b3b0dc526238904e189ea5bf0076e1d102b61d21fa09e34caea","details":{"parent_model":"","format":"gguf","family":"bert","families":["bert"],"parameter_size":"22.57M","quantization_level":"F16"},"expires_at":"2027-01-02T15:38:40.501305473Z","size_vram":0,"context_length":512}]}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"absent","options":{},"truncate":false,"shift":false,"messages":[{"role":"system","content":"You
      are an expert Q&A system that is trusted around the world.\nAlways answer the
      query using the provided context information, and not prior knowledge.\nSome
      rules to follow:\n1. Never directly reference the given context in your answer.\n2.
      Avoid statements like ''Based on the context, ...'' or ''The context information
      ...'' or anything along those lines."},{"role":"user","content":"Context information
      is below.\n---------------------\nTides.\n---------------------\nGiven the context
      information and not prior knowledge, answer the query.\nQuery: ?\nAnswer: "}],"stream":false}'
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
