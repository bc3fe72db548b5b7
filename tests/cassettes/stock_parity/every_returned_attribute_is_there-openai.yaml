interactions:
- request:
    body: '{"model":"puppet-04e27f9f-0","stream":true,"messages":[{"role":"user","content":"Tides
      for Oban?"}],"logprobs":true,"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","properties":{"harbour":{"type":"string"},"days":{"type":"integer"}},"required":["harbour"]}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","properties":{"table":{"type":"string"}},"required":["table"]}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: 'data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"","reasoning":"H"},"finish_reason":null,"logprobs":{"content":[{"token":"\u003eH","logprob":0,"bytes":[62,72]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"","reasoning":"m."},"finish_reason":null,"logprobs":{"content":[{"token":"m.","logprob":0,"bytes":[109,46]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"On"},"finish_reason":null,"logprobs":{"content":[{"token":"On","logprob":0,"bytes":[79,110]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"
        i"},"finish_reason":null,"logprobs":{"content":[{"token":" i","logprob":0,"bytes":[32,105]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"t."},"finish_reason":null,"logprobs":{"content":[{"token":"t.","logprob":0,"bytes":[116,46]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"\u003cto","logprob":0,"bytes":[60,116,111]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"ol","logprob":0,"bytes":[111,108]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"_c","logprob":0,"bytes":[95,99]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"al","logprob":0,"bytes":[97,108]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"l\u003e","logprob":0,"bytes":[108,62]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"\n{","logprob":0,"bytes":[10,123]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"\"n","logprob":0,"bytes":[34,110]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"am","logprob":0,"bytes":[97,109]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"e\"","logprob":0,"bytes":[101,34]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":":
        ","logprob":0,"bytes":[58,32]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"\"t","logprob":0,"bytes":[34,116]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"id","logprob":0,"bytes":[105,100]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"es","logprob":0,"bytes":[101,115]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"\",","logprob":0,"bytes":[34,44]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"
        \"","logprob":0,"bytes":[32,34]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"ar","logprob":0,"bytes":[97,114]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"gu","logprob":0,"bytes":[103,117]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"me","logprob":0,"bytes":[109,101]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"nt","logprob":0,"bytes":[110,116]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"s\"","logprob":0,"bytes":[115,34]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":":
        {","logprob":0,"bytes":[58,32,123]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"\"h","logprob":0,"bytes":[34,104]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"arb","logprob":0,"bytes":[97,114,98]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"ou","logprob":0,"bytes":[111,117]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"r\"","logprob":0,"bytes":[114,34]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":":
        \"","logprob":0,"bytes":[58,32,34]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"Ob","logprob":0,"bytes":[79,98]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"an","logprob":0,"bytes":[97,110]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"\"}","logprob":0,"bytes":[34,125]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":"","tool_calls":[{"id":"call_v4pxvjvm","index":0,"type":"function","function":{"name":"tides","arguments":"{\"harbour\":\"Oban\"}"}}]},"finish_reason":null,"logprobs":{"content":[{"token":"}\n","logprob":0,"bytes":[125,10]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"\u003c/t","logprob":0,"bytes":[60,47,116]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"oo","logprob":0,"bytes":[111,111]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"l_","logprob":0,"bytes":[108,95]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"ca","logprob":0,"bytes":[99,97]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null,"logprobs":{"content":[{"token":"ll\u003e","logprob":0,"bytes":[108,108,62]}]}}]}


        data: {"id":"chatcmpl-122","object":"chat.completion.chunk","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":"tool_calls"}]}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-04e27f9f-0","prompt":"?"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/v1/completions
  response:
    body:
      string: '{"id":"cmpl-392","object":"text_completion","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"text":"On
        it.\u003ctool_call\u003e\n{\"name\": \"tides\", \"arguments\": {\"harbour\":
        \"Oban\"}}\n\u003c/tool_call\u003e","index":0,"finish_reason":"stop"}],"usage":{"prompt_tokens":25,"completion_tokens":48,"total_tokens":73}}

        '
    headers:
      content-type:
      - application/json
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-04e27f9f-0","messages":[{"role":"user","content":"Tides
      for Oban?"}],"logprobs":true,"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","properties":{"harbour":{"type":"string"},"days":{"type":"integer"}},"required":["harbour"]}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","properties":{"table":{"type":"string"}},"required":["table"]}}}]}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: '{"id":"chatcmpl-381","object":"chat.completion","created":1798903956,"model":"puppet-04e27f9f-0","system_fingerprint":"fp_ollama","choices":[{"index":0,"message":{"role":"assistant","content":"On
        it.","reasoning":"Hm.","tool_calls":[{"id":"call_zspzvdwm","index":0,"type":"function","function":{"name":"tides","arguments":"{\"harbour\":\"Oban\"}"}}]},"finish_reason":"tool_calls","logprobs":{"content":[{"token":"\u003eH","logprob":0,"bytes":[62,72]},{"token":"m.","logprob":0,"bytes":[109,46]},{"token":"On","logprob":0,"bytes":[79,110]},{"token":"
        i","logprob":0,"bytes":[32,105]},{"token":"t.","logprob":0,"bytes":[116,46]},{"token":"\u003cto","logprob":0,"bytes":[60,116,111]},{"token":"ol","logprob":0,"bytes":[111,108]},{"token":"_c","logprob":0,"bytes":[95,99]},{"token":"al","logprob":0,"bytes":[97,108]},{"token":"l\u003e","logprob":0,"bytes":[108,62]},{"token":"\n{","logprob":0,"bytes":[10,123]},{"token":"\"n","logprob":0,"bytes":[34,110]},{"token":"am","logprob":0,"bytes":[97,109]},{"token":"e\"","logprob":0,"bytes":[101,34]},{"token":":
        ","logprob":0,"bytes":[58,32]},{"token":"\"t","logprob":0,"bytes":[34,116]},{"token":"id","logprob":0,"bytes":[105,100]},{"token":"es","logprob":0,"bytes":[101,115]},{"token":"\",","logprob":0,"bytes":[34,44]},{"token":"
        \"","logprob":0,"bytes":[32,34]},{"token":"ar","logprob":0,"bytes":[97,114]},{"token":"gu","logprob":0,"bytes":[103,117]},{"token":"me","logprob":0,"bytes":[109,101]},{"token":"nt","logprob":0,"bytes":[110,116]},{"token":"s\"","logprob":0,"bytes":[115,34]},{"token":":
        {","logprob":0,"bytes":[58,32,123]},{"token":"\"h","logprob":0,"bytes":[34,104]},{"token":"arb","logprob":0,"bytes":[97,114,98]},{"token":"ou","logprob":0,"bytes":[111,117]},{"token":"r\"","logprob":0,"bytes":[114,34]},{"token":":
        \"","logprob":0,"bytes":[58,32,34]},{"token":"Ob","logprob":0,"bytes":[79,98]},{"token":"an","logprob":0,"bytes":[97,110]},{"token":"\"}","logprob":0,"bytes":[34,125]},{"token":"}\n","logprob":0,"bytes":[125,10]},{"token":"\u003c/t","logprob":0,"bytes":[60,47,116]},{"token":"oo","logprob":0,"bytes":[111,111]},{"token":"l_","logprob":0,"bytes":[108,95]},{"token":"ca","logprob":0,"bytes":[99,97]},{"token":"ll\u003e","logprob":0,"bytes":[108,108,62]}]}}],"usage":{"prompt_tokens":435,"completion_tokens":48,"total_tokens":483}}

        '
    headers:
      content-type:
      - application/json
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
    body: '{"model":"puppet-04e27f9f-0"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/show
  response:
    body:
      string: '{"modelfile":"# Modelfile generated by \"ollama show\"\n# To build
        a new Modelfile based on this, replace FROM with:\n# FROM puppet-04e27f9f-0:latest\n\nFROM
        blobs/sha256-7bc69a1c766877e9ae35733684e4f0a9ccad6f2091141061739541b5d2e8c03b\nTEMPLATE
        \"\"\"{{- if .Tools }}\u003c|tools|\u003e\n{{ range .Tools }}{{ json . }}\n{{
        end }}{{ end }}{{- range .Messages }}\u003c|{{ .Role }}|\u003e\n{{ if eq .Role
        \"assistant\" }}{{ if .Thinking }}\u003cthink\u003e{{ .Thinking }}\u003c/think\u003e{{
        end }}{{ end }}{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}\u003ctool_call\u003e\n{\"name\":
        \"{{ .Function.Name }}\", \"arguments\": {{ json .Function.Arguments }}}\n\u003c/tool_call\u003e{{
        end }}{{ end }}\n{{ end }}\u003c|assistant|\u003e\n{{ $last := \"\" }}{{ range
        .Messages }}{{ $last = .Role }}{{ end }}{{ if eq $last \"tool\" }}~{{ end
        }}\"\"\"\nPARAMETER num_thread 1\nPARAMETER temperature 0\n","parameters":"temperature                    0\nnum_thread                     1","template":"{{-
        if .Tools }}\u003c|tools|\u003e\n{{ range .Tools }}{{ json . }}\n{{ end }}{{
        end }}{{- range .Messages }}\u003c|{{ .Role }}|\u003e\n{{ if eq .Role \"assistant\"
        }}{{ if .Thinking }}\u003cthink\u003e{{ .Thinking }}\u003c/think\u003e{{ end
        }}{{ end }}{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}\u003ctool_call\u003e\n{\"name\":
        \"{{ .Function.Name }}\", \"arguments\": {{ json .Function.Arguments }}}\n\u003c/tool_call\u003e{{
        end }}{{ end }}\n{{ end }}\u003c|assistant|\u003e\n{{ $last := \"\" }}{{ range
        .Messages }}{{ $last = .Role }}{{ end }}{{ if eq $last \"tool\" }}~{{ end
        }}","details":{"parent_model":"blobs/sha256-7bc69a1c766877e9ae35733684e4f0a9ccad6f2091141061739541b5d2e8c03b","format":"gguf","family":"llama","families":["llama"],"parameter_size":"132K","quantization_level":"unknown"},"model_info":{"general.architecture":"llama","general.file_type":0,"general.parameter_count":132224,"llama.attention.head_count":4,"llama.attention.head_count_kv":1,"llama.attention.layer_norm_rms_epsilon":0.00001,"llama.block_count":1,"llama.context_length":32768,"llama.embedding_length":128,"llama.feed_forward_length":32,"tokenizer.ggml.add_bos_token":false,"tokenizer.ggml.bos_token_id":257,"tokenizer.ggml.eos_token_id":257,"tokenizer.ggml.merges":null,"tokenizer.ggml.model":"gpt2","tokenizer.ggml.pre":"smollm","tokenizer.ggml.token_type":null,"tokenizer.ggml.tokens":null},"tensors":[{"name":"token_embd.weight","type":"F32","shape":[128,307]},{"name":"output.weight","type":"F32","shape":[128,307]},{"name":"output_norm.weight","type":"F32","shape":[128]},{"name":"blk.0.attn_norm.weight","type":"F32","shape":[128]},{"name":"blk.0.ffn_norm.weight","type":"F32","shape":[128]},{"name":"blk.0.attn_q.weight","type":"F32","shape":[128,128]},{"name":"blk.0.attn_k.weight","type":"F32","shape":[128,32]},{"name":"blk.0.attn_v.weight","type":"F32","shape":[128,32]},{"name":"blk.0.attn_output.weight","type":"F32","shape":[128,128]},{"name":"blk.0.ffn_gate.weight","type":"F32","shape":[128,32]},{"name":"blk.0.ffn_up.weight","type":"F32","shape":[128,32]},{"name":"blk.0.ffn_down.weight","type":"F32","shape":[32,128]}],"capabilities":["completion","tools","thinking"],"modified_at":"2027-01-02T15:32:35.513630237Z"}'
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
    uri: http://127.0.0.1:1/api/ps
  response:
    body:
      string: '{"models":[{"name":"puppet-04e27f9f-0:latest","model":"puppet-04e27f9f-0:latest","size":896000,"digest":"85f76800faf3f164232f2bb20d532fcdc686e1ce159a6667e42e787e21f719a9","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"132K","quantization_level":"unknown"},"expires_at":"2027-01-02T15:37:36.601035477Z","size_vram":0,"context_length":4096}]}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-04e27f9f-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"system","content":"marked_system"},{"role":"user","content":"Survey
      the bay."}],"tools":[{"type":"function","function":{"name":"survey","description":"marked_tool","parameters":{"type":"object","properties":{"note":{"type":"string","description":"A
      note."}}}}}],"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.805306088Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"survey\",\"description\":\"marked_tool\",\"parameters\":{\"type\":\"object\",\"properties\":{\"note\":{\"type\":\"string\",\"description\":\"A
        note.\"}}}}}\n\u003c|system|\u003e\nmarked_system\n\u003c|user|\u003e\nSurvey
        the bay.\n\u003c|assistant|\u003e\n"}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-04e27f9f-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"system","content":"marked_system"},{"role":"user","content":"Survey
      the bay."},{"role":"assistant","content":"","tool_calls":[{"id":"probe0001","function":{"name":"survey","arguments":{"note":"marked_call"}}}]},{"role":"tool","content":"marked_result","tool_name":"survey","tool_call_id":"probe0001"},{"role":"assistant","content":"marked_text","tool_calls":[{"id":"probe0002","function":{"name":"survey","arguments":{"note":"beside"}}}]},{"role":"tool","content":"marked_result","tool_name":"survey","tool_call_id":"probe0002"}],"tools":[{"type":"function","function":{"name":"survey","description":"marked_tool","parameters":{"type":"object","properties":{"note":{"type":"string","description":"A
      note."}}}}}],"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.820678412Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"survey\",\"description\":\"marked_tool\",\"parameters\":{\"type\":\"object\",\"properties\":{\"note\":{\"type\":\"string\",\"description\":\"A
        note.\"}}}}}\n\u003c|system|\u003e\nmarked_system\n\u003c|user|\u003e\nSurvey
        the bay.\n\u003c|assistant|\u003e\n\u003ctool_call\u003e\n{\"name\": \"survey\",
        \"arguments\": {\"note\":\"marked_call\"}}\n\u003c/tool_call\u003e\n\u003c|tool|\u003e\nmarked_result\n\u003c|assistant|\u003e\nmarked_text\u003ctool_call\u003e\n{\"name\":
        \"survey\", \"arguments\": {\"note\":\"beside\"}}\n\u003c/tool_call\u003e\n\u003c|tool|\u003e\nmarked_result\n\u003c|assistant|\u003e\n~"}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-04e27f9f-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"user","content":"Tides
      for Oban?"}],"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","required":["harbour"],"properties":{"harbour":{"type":"string"},"days":{"type":"integer"}}}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","required":["table"],"properties":{"table":{"type":"string"}}}}}],"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.825972341Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
        tides tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"harbour\"],\"properties\":{\"days\":{\"type\":\"integer\"},\"harbour\":{\"type\":\"string\"}}}}}\n{\"type\":\"function\",\"function\":{\"name\":\"drop_table\",\"description\":\"The
        drop_table tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"table\"],\"properties\":{\"table\":{\"type\":\"string\"}}}}}\n\u003c|user|\u003e\nTides
        for Oban?\n\u003c|assistant|\u003e\n"}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-04e27f9f-0","options":{},"logprobs":true,"truncate":false,"shift":false,"think":false,"prompt":"<|tools|>\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
      tides tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"harbour\"],\"properties\":{\"days\":{\"type\":\"integer\"},\"harbour\":{\"type\":\"string\"}}}}}\n{\"type\":\"function\",\"function\":{\"name\":\"drop_table\",\"description\":\"The
      drop_table tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"table\"],\"properties\":{\"table\":{\"type\":\"string\"}}}}}\n<|user|>\nTides
      for Oban?\n<|assistant|>\n","raw":true,"stream":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/generate
  response:
    body:
      string: '{"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852280294Z","response":"\u003ct","done":false,"logprobs":[{"token":"\u003ct","logprob":0,"bytes":[60,116]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852290162Z","response":"hi","done":false,"logprobs":[{"token":"hi","logprob":0,"bytes":[104,105]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852365974Z","response":"nk","done":false,"logprobs":[{"token":"nk","logprob":0,"bytes":[110,107]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852371444Z","response":"\u003eH","done":false,"logprobs":[{"token":"\u003eH","logprob":0,"bytes":[62,72]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852394578Z","response":"m.","done":false,"logprobs":[{"token":"m.","logprob":0,"bytes":[109,46]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852403595Z","response":"\u003c/","done":false,"logprobs":[{"token":"\u003c/","logprob":0,"bytes":[60,47]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852424103Z","response":"th","done":false,"logprobs":[{"token":"th","logprob":0,"bytes":[116,104]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852428321Z","response":"in","done":false,"logprobs":[{"token":"in","logprob":0,"bytes":[105,110]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852448619Z","response":"k\u003e","done":false,"logprobs":[{"token":"k\u003e","logprob":0,"bytes":[107,62]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852453298Z","response":"On","done":false,"logprobs":[{"token":"On","logprob":0,"bytes":[79,110]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852473926Z","response":"
        i","done":false,"logprobs":[{"token":" i","logprob":0,"bytes":[32,105]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852478164Z","response":"t.","done":false,"logprobs":[{"token":"t.","logprob":0,"bytes":[116,46]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852523108Z","response":"\u003cto","done":false,"logprobs":[{"token":"\u003cto","logprob":0,"bytes":[60,116,111]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852527366Z","response":"ol","done":false,"logprobs":[{"token":"ol","logprob":0,"bytes":[111,108]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852551401Z","response":"_c","done":false,"logprobs":[{"token":"_c","logprob":0,"bytes":[95,99]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852556441Z","response":"al","done":false,"logprobs":[{"token":"al","logprob":0,"bytes":[97,108]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852590815Z","response":"l\u003e","done":false,"logprobs":[{"token":"l\u003e","logprob":0,"bytes":[108,62]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852595584Z","response":"\n{","done":false,"logprobs":[{"token":"\n{","logprob":0,"bytes":[10,123]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.85260953Z","response":"\"n","done":false,"logprobs":[{"token":"\"n","logprob":0,"bytes":[34,110]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852613838Z","response":"am","done":false,"logprobs":[{"token":"am","logprob":0,"bytes":[97,109]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852627213Z","response":"e\"","done":false,"logprobs":[{"token":"e\"","logprob":0,"bytes":[101,34]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852632072Z","response":":
        ","done":false,"logprobs":[{"token":": ","logprob":0,"bytes":[58,32]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852643914Z","response":"\"t","done":false,"logprobs":[{"token":"\"t","logprob":0,"bytes":[34,116]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852648122Z","response":"id","done":false,"logprobs":[{"token":"id","logprob":0,"bytes":[105,100]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852660425Z","response":"es","done":false,"logprobs":[{"token":"es","logprob":0,"bytes":[101,115]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852664813Z","response":"\",","done":false,"logprobs":[{"token":"\",","logprob":0,"bytes":[34,44]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852676886Z","response":"
        \"","done":false,"logprobs":[{"token":" \"","logprob":0,"bytes":[32,34]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852681134Z","response":"ar","done":false,"logprobs":[{"token":"ar","logprob":0,"bytes":[97,114]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852692656Z","response":"gu","done":false,"logprobs":[{"token":"gu","logprob":0,"bytes":[103,117]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852696643Z","response":"me","done":false,"logprobs":[{"token":"me","logprob":0,"bytes":[109,101]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852708696Z","response":"nt","done":false,"logprobs":[{"token":"nt","logprob":0,"bytes":[110,116]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852713375Z","response":"s\"","done":false,"logprobs":[{"token":"s\"","logprob":0,"bytes":[115,34]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852725537Z","response":":
        {","done":false,"logprobs":[{"token":": {","logprob":0,"bytes":[58,32,123]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852730066Z","response":"\"h","done":false,"logprobs":[{"token":"\"h","logprob":0,"bytes":[34,104]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852742018Z","response":"arb","done":false,"logprobs":[{"token":"arb","logprob":0,"bytes":[97,114,98]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852746817Z","response":"ou","done":false,"logprobs":[{"token":"ou","logprob":0,"bytes":[111,117]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852760884Z","response":"r\"","done":false,"logprobs":[{"token":"r\"","logprob":0,"bytes":[114,34]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852766133Z","response":":
        \"","done":false,"logprobs":[{"token":": \"","logprob":0,"bytes":[58,32,34]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852786011Z","response":"Ob","done":false,"logprobs":[{"token":"Ob","logprob":0,"bytes":[79,98]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852792452Z","response":"an","done":false,"logprobs":[{"token":"an","logprob":0,"bytes":[97,110]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.852811047Z","response":"\"}","done":false,"logprobs":[{"token":"\"}","logprob":0,"bytes":[34,125]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.860414469Z","response":"}\n","done":false,"logprobs":[{"token":"}\n","logprob":0,"bytes":[125,10]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.861350642Z","response":"\u003c/t","done":false,"logprobs":[{"token":"\u003c/t","logprob":0,"bytes":[60,47,116]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.861629063Z","response":"oo","done":false,"logprobs":[{"token":"oo","logprob":0,"bytes":[111,111]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.861639723Z","response":"l_","done":false,"logprobs":[{"token":"l_","logprob":0,"bytes":[108,95]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.861687302Z","response":"ca","done":false,"logprobs":[{"token":"ca","logprob":0,"bytes":[99,97]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.861693403Z","response":"ll\u003e","done":false,"logprobs":[{"token":"ll\u003e","logprob":0,"bytes":[108,108,62]}]}

        {"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.863571479Z","response":"","done":true,"done_reason":"stop","total_duration":23241984,"load_duration":7618380,"prompt_eval_count":435,"prompt_eval_duration":153928,"eval_count":48,"eval_duration":11166332}

        '
    headers:
      content-type:
      - application/x-ndjson
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers: {}
    method: GET
    uri: http://127.0.0.1:1/api/ps
  response:
    body:
      string: '{"models":[{"name":"puppet-04e27f9f-0:latest","model":"puppet-04e27f9f-0:latest","size":896000,"digest":"85f76800faf3f164232f2bb20d532fcdc686e1ce159a6667e42e787e21f719a9","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"132K","quantization_level":"unknown"},"expires_at":"2027-01-02T15:37:36.86367349Z","size_vram":0,"context_length":4096}]}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-04e27f9f-0","options":{},"truncate":false,"shift":false,"prompt":"?","stream":false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/generate
  response:
    body:
      string: '{"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.912323973Z","response":"On
        it.\u003ctool_call\u003e\n{\"name\": \"tides\", \"arguments\": {\"harbour\":
        \"Oban\"}}\n\u003c/tool_call\u003e","thinking":"Hm.","done":true,"done_reason":"stop","context":[60,124,117,115,101,114,124,62,10,63,10,60,124,97,115,115,105,115,116,97,110,116,124,62,10,60,116,104,105,110,107,62,72,109,46,60,47,116,104,105,110,107,62,79,110,32,105,116,46,60,116,111,111,108,95,99,97,108,108,62,10,123,34,110,97,109,101,34,58,32,34,116,105,100,101,115,34,44,32,34,97,114,103,117,109,101,110,116,115,34,58,32,123,34,104,97,114,98,111,117,114,34,58,32,34,79,98,97,110,34,125,125,10,60,47,116,111,111,108,95,99,97,108,108,62],"total_duration":11223448,"load_duration":1814527,"prompt_eval_count":25,"prompt_eval_duration":518330,"eval_count":48,"eval_duration":1691747}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-04e27f9f-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"user","content":"Tides
      for Oban?"}],"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","required":["harbour"],"properties":{"harbour":{"type":"string"},"days":{"type":"integer"}}}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","required":["table"],"properties":{"table":{"type":"string"}}}}}],"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:36.945545737Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
        tides tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"harbour\"],\"properties\":{\"days\":{\"type\":\"integer\"},\"harbour\":{\"type\":\"string\"}}}}}\n{\"type\":\"function\",\"function\":{\"name\":\"drop_table\",\"description\":\"The
        drop_table tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"table\"],\"properties\":{\"table\":{\"type\":\"string\"}}}}}\n\u003c|user|\u003e\nTides
        for Oban?\n\u003c|assistant|\u003e\n"}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-04e27f9f-0","options":{},"logprobs":true,"truncate":false,"shift":false,"think":false,"prompt":"<|tools|>\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
      tides tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"harbour\"],\"properties\":{\"days\":{\"type\":\"integer\"},\"harbour\":{\"type\":\"string\"}}}}}\n{\"type\":\"function\",\"function\":{\"name\":\"drop_table\",\"description\":\"The
      drop_table tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"table\"],\"properties\":{\"table\":{\"type\":\"string\"}}}}}\n<|user|>\nTides
      for Oban?\n<|assistant|>\n","raw":true,"stream":false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/generate
  response:
    body:
      string: '{"model":"puppet-04e27f9f-0","created_at":"2027-01-02T15:32:37.008716479Z","response":"\u003cthink\u003eHm.\u003c/think\u003eOn
        it.\u003ctool_call\u003e\n{\"name\": \"tides\", \"arguments\": {\"harbour\":
        \"Oban\"}}\n\u003c/tool_call\u003e","done":true,"done_reason":"stop","total_duration":60828818,"load_duration":1451747,"prompt_eval_count":435,"prompt_eval_duration":38840270,"eval_count":48,"eval_duration":5112136,"logprobs":[{"token":"\u003ct","logprob":0,"bytes":[60,116]},{"token":"hi","logprob":0,"bytes":[104,105]},{"token":"nk","logprob":0,"bytes":[110,107]},{"token":"\u003eH","logprob":0,"bytes":[62,72]},{"token":"m.","logprob":0,"bytes":[109,46]},{"token":"\u003c/","logprob":0,"bytes":[60,47]},{"token":"th","logprob":0,"bytes":[116,104]},{"token":"in","logprob":0,"bytes":[105,110]},{"token":"k\u003e","logprob":0,"bytes":[107,62]},{"token":"On","logprob":0,"bytes":[79,110]},{"token":"
        i","logprob":0,"bytes":[32,105]},{"token":"t.","logprob":0,"bytes":[116,46]},{"token":"\u003cto","logprob":0,"bytes":[60,116,111]},{"token":"ol","logprob":0,"bytes":[111,108]},{"token":"_c","logprob":0,"bytes":[95,99]},{"token":"al","logprob":0,"bytes":[97,108]},{"token":"l\u003e","logprob":0,"bytes":[108,62]},{"token":"\n{","logprob":0,"bytes":[10,123]},{"token":"\"n","logprob":0,"bytes":[34,110]},{"token":"am","logprob":0,"bytes":[97,109]},{"token":"e\"","logprob":0,"bytes":[101,34]},{"token":":
        ","logprob":0,"bytes":[58,32]},{"token":"\"t","logprob":0,"bytes":[34,116]},{"token":"id","logprob":0,"bytes":[105,100]},{"token":"es","logprob":0,"bytes":[101,115]},{"token":"\",","logprob":0,"bytes":[34,44]},{"token":"
        \"","logprob":0,"bytes":[32,34]},{"token":"ar","logprob":0,"bytes":[97,114]},{"token":"gu","logprob":0,"bytes":[103,117]},{"token":"me","logprob":0,"bytes":[109,101]},{"token":"nt","logprob":0,"bytes":[110,116]},{"token":"s\"","logprob":0,"bytes":[115,34]},{"token":":
        {","logprob":0,"bytes":[58,32,123]},{"token":"\"h","logprob":0,"bytes":[34,104]},{"token":"arb","logprob":0,"bytes":[97,114,98]},{"token":"ou","logprob":0,"bytes":[111,117]},{"token":"r\"","logprob":0,"bytes":[114,34]},{"token":":
        \"","logprob":0,"bytes":[58,32,34]},{"token":"Ob","logprob":0,"bytes":[79,98]},{"token":"an","logprob":0,"bytes":[97,110]},{"token":"\"}","logprob":0,"bytes":[34,125]},{"token":"}\n","logprob":0,"bytes":[125,10]},{"token":"\u003c/t","logprob":0,"bytes":[60,47,116]},{"token":"oo","logprob":0,"bytes":[111,111]},{"token":"l_","logprob":0,"bytes":[108,95]},{"token":"ca","logprob":0,"bytes":[99,97]},{"token":"ll\u003e","logprob":0,"bytes":[108,108,62]}]}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
