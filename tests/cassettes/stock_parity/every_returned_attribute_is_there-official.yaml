interactions:
- request:
    body: '{"model":"puppet-6aa0b89a-0","stream":true,"messages":[{"role":"user","content":"Tides
      for Oban?"}],"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","required":["harbour"],"properties":{"harbour":{"type":"string"},"days":{"type":"integer"}}}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","required":["table"],"properties":{"table":{"type":"string"}}}}}],"logprobs":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.648154716Z","message":{"role":"assistant","content":"","thinking":"H"},"done":false,"logprobs":[{"token":"\u003eH","logprob":0,"bytes":[62,72]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.648319534Z","message":{"role":"assistant","content":"","thinking":"m."},"done":false,"logprobs":[{"token":"m.","logprob":0,"bytes":[109,46]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.648506645Z","message":{"role":"assistant","content":"On"},"done":false,"logprobs":[{"token":"On","logprob":0,"bytes":[79,110]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.64857388Z","message":{"role":"assistant","content":"
        i"},"done":false,"logprobs":[{"token":" i","logprob":0,"bytes":[32,105]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.648629214Z","message":{"role":"assistant","content":"t."},"done":false,"logprobs":[{"token":"t.","logprob":0,"bytes":[116,46]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.648688866Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\u003cto","logprob":0,"bytes":[60,116,111]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.648744139Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ol","logprob":0,"bytes":[111,108]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.64880336Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"_c","logprob":0,"bytes":[95,99]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.648859735Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"al","logprob":0,"bytes":[97,108]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.648922403Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"l\u003e","logprob":0,"bytes":[108,62]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.649846713Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\n{","logprob":0,"bytes":[10,123]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.649860028Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"n","logprob":0,"bytes":[34,110]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.64994139Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"am","logprob":0,"bytes":[97,109]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.649947892Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"e\"","logprob":0,"bytes":[101,34]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.649988017Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":":
        ","logprob":0,"bytes":[58,32]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.649993397Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"t","logprob":0,"bytes":[34,116]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650019727Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"id","logprob":0,"bytes":[105,100]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.6500268Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"es","logprob":0,"bytes":[101,115]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650048631Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\",","logprob":0,"bytes":[34,44]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650054231Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"
        \"","logprob":0,"bytes":[32,34]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650075181Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ar","logprob":0,"bytes":[97,114]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650080571Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"gu","logprob":0,"bytes":[103,117]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650101149Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"me","logprob":0,"bytes":[109,101]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650106058Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"nt","logprob":0,"bytes":[110,116]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650131696Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"s\"","logprob":0,"bytes":[115,34]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650137117Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":":
        {","logprob":0,"bytes":[58,32,123]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650159749Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"h","logprob":0,"bytes":[34,104]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650186559Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"arb","logprob":0,"bytes":[97,114,98]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650210835Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ou","logprob":0,"bytes":[111,117]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650216024Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"r\"","logprob":0,"bytes":[114,34]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650263453Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":":
        \"","logprob":0,"bytes":[58,32,34]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650268763Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"Ob","logprob":0,"bytes":[79,98]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650292617Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"an","logprob":0,"bytes":[97,110]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650297537Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"}","logprob":0,"bytes":[34,125]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650317805Z","message":{"role":"assistant","content":"","tool_calls":[{"id":"call_nowkv5rb","function":{"index":0,"name":"tides","arguments":{"harbour":"Oban"}}}]},"done":false,"logprobs":[{"token":"}\n","logprob":0,"bytes":[125,10]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650341399Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\u003c/t","logprob":0,"bytes":[60,47,116]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.65037427Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"oo","logprob":0,"bytes":[111,111]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650378879Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"l_","logprob":0,"bytes":[108,95]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650391082Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ca","logprob":0,"bytes":[99,97]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650396001Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ll\u003e","logprob":0,"bytes":[108,108,62]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.650408505Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop","total_duration":317151841,"load_duration":294442684,"prompt_eval_count":435,"prompt_eval_duration":14581984,"eval_count":48,"eval_duration":2357289}

        '
    headers:
      content-type:
      - application/x-ndjson
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-6aa0b89a-0","stream":false,"messages":[{"role":"user","content":"Tides
      for Oban?"}],"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","required":["harbour"],"properties":{"harbour":{"type":"string"},"days":{"type":"integer"}}}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","required":["table"],"properties":{"table":{"type":"string"}}}}}],"logprobs":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.665281453Z","message":{"role":"assistant","content":"On
        it.","thinking":"Hm.","tool_calls":[{"id":"call_1apsr87n","function":{"index":0,"name":"tides","arguments":{"harbour":"Oban"}}}]},"done":true,"done_reason":"stop","logprobs":[{"token":"\u003eH","logprob":0,"bytes":[62,72]},{"token":"m.","logprob":0,"bytes":[109,46]},{"token":"On","logprob":0,"bytes":[79,110]},{"token":"
        i","logprob":0,"bytes":[32,105]},{"token":"t.","logprob":0,"bytes":[116,46]},{"token":"\u003cto","logprob":0,"bytes":[60,116,111]},{"token":"ol","logprob":0,"bytes":[111,108]},{"token":"_c","logprob":0,"bytes":[95,99]},{"token":"al","logprob":0,"bytes":[97,108]},{"token":"l\u003e","logprob":0,"bytes":[108,62]},{"token":"\n{","logprob":0,"bytes":[10,123]},{"token":"\"n","logprob":0,"bytes":[34,110]},{"token":"am","logprob":0,"bytes":[97,109]},{"token":"e\"","logprob":0,"bytes":[101,34]},{"token":":
        ","logprob":0,"bytes":[58,32]},{"token":"\"t","logprob":0,"bytes":[34,116]},{"token":"id","logprob":0,"bytes":[105,100]},{"token":"es","logprob":0,"bytes":[101,115]},{"token":"\",","logprob":0,"bytes":[34,44]},{"token":"
        \"","logprob":0,"bytes":[32,34]},{"token":"ar","logprob":0,"bytes":[97,114]},{"token":"gu","logprob":0,"bytes":[103,117]},{"token":"me","logprob":0,"bytes":[109,101]},{"token":"nt","logprob":0,"bytes":[110,116]},{"token":"s\"","logprob":0,"bytes":[115,34]},{"token":":
        {","logprob":0,"bytes":[58,32,123]},{"token":"\"h","logprob":0,"bytes":[34,104]},{"token":"arb","logprob":0,"bytes":[97,114,98]},{"token":"ou","logprob":0,"bytes":[111,117]},{"token":"r\"","logprob":0,"bytes":[114,34]},{"token":":
        \"","logprob":0,"bytes":[58,32,34]},{"token":"Ob","logprob":0,"bytes":[79,98]},{"token":"an","logprob":0,"bytes":[97,110]},{"token":"\"}","logprob":0,"bytes":[34,125]},{"token":"}\n","logprob":0,"bytes":[125,10]},{"token":"\u003c/t","logprob":0,"bytes":[60,47,116]},{"token":"oo","logprob":0,"bytes":[111,111]},{"token":"l_","logprob":0,"bytes":[108,95]},{"token":"ca","logprob":0,"bytes":[99,97]},{"token":"ll\u003e","logprob":0,"bytes":[108,108,62]}],"total_duration":11715719,"load_duration":4726516,"prompt_eval_count":435,"prompt_eval_duration":131566,"eval_count":48,"eval_duration":2296986}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-6aa0b89a-0","stream":false,"prompt":"?","logprobs":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/generate
  response:
    body:
      string: '{"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.67730574Z","response":"On
        it.\u003ctool_call\u003e\n{\"name\": \"tides\", \"arguments\": {\"harbour\":
        \"Oban\"}}\n\u003c/tool_call\u003e","thinking":"Hm.","done":true,"done_reason":"stop","context":[60,124,117,115,101,114,124,62,10,63,10,60,124,97,115,115,105,115,116,97,110,116,124,62,10,60,116,104,105,110,107,62,72,109,46,60,47,116,104,105,110,107,62,79,110,32,105,116,46,60,116,111,111,108,95,99,97,108,108,62,10,123,34,110,97,109,101,34,58,32,34,116,105,100,101,115,34,44,32,34,97,114,103,117,109,101,110,116,115,34,58,32,123,34,104,97,114,98,111,117,114,34,58,32,34,79,98,97,110,34,125,125,10,60,47,116,111,111,108,95,99,97,108,108,62],"total_duration":9488020,"load_duration":1553248,"prompt_eval_count":25,"prompt_eval_duration":492221,"eval_count":48,"eval_duration":4575635,"logprobs":[{"token":"\u003ct","logprob":0,"bytes":[60,116]},{"token":"hi","logprob":0,"bytes":[104,105]},{"token":"nk","logprob":0,"bytes":[110,107]},{"token":"\u003eH","logprob":0,"bytes":[62,72]},{"token":"m.","logprob":0,"bytes":[109,46]},{"token":"\u003c/","logprob":0,"bytes":[60,47]},{"token":"th","logprob":0,"bytes":[116,104]},{"token":"in","logprob":0,"bytes":[105,110]},{"token":"k\u003e","logprob":0,"bytes":[107,62]},{"token":"On","logprob":0,"bytes":[79,110]},{"token":"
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
    body: '{"model":"puppet-6aa0b89a-0"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/show
  response:
    body:
      string: '{"modelfile":"# Modelfile generated by \"ollama show\"\n# To build
        a new Modelfile based on this, replace FROM with:\n# FROM puppet-6aa0b89a-0:latest\n\nFROM
        blobs/sha256-7bc69a1c766877e9ae35733684e4f0a9ccad6f2091141061739541b5d2e8c03b\nTEMPLATE
        \"\"\"{{- if .Tools }}\u003c|tools|\u003e\n{{ range .Tools }}{{ json . }}\n{{
        end }}{{ end }}{{- range .Messages }}\u003c|{{ .Role }}|\u003e\n{{ if eq .Role
        \"assistant\" }}{{ if .Thinking }}\u003cthink\u003e{{ .Thinking }}\u003c/think\u003e{{
        end }}{{ end }}{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}\u003ctool_call\u003e\n{\"name\":
        \"{{ .Function.Name }}\", \"arguments\": {{ json .Function.Arguments }}}\n\u003c/tool_call\u003e{{
        end }}{{ end }}\n{{ end }}\u003c|assistant|\u003e\n{{ $last := \"\" }}{{ range
        .Messages }}{{ $last = .Role }}{{ end }}{{ if eq $last \"tool\" }}~{{ end
        }}\"\"\"\nPARAMETER num_thread 1\nPARAMETER temperature 0\n","parameters":"num_thread                     1\ntemperature                    0","template":"{{-
        if .Tools }}\u003c|tools|\u003e\n{{ range .Tools }}{{ json . }}\n{{ end }}{{
        end }}{{- range .Messages }}\u003c|{{ .Role }}|\u003e\n{{ if eq .Role \"assistant\"
        }}{{ if .Thinking }}\u003cthink\u003e{{ .Thinking }}\u003c/think\u003e{{ end
        }}{{ end }}{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}\u003ctool_call\u003e\n{\"name\":
        \"{{ .Function.Name }}\", \"arguments\": {{ json .Function.Arguments }}}\n\u003c/tool_call\u003e{{
        end }}{{ end }}\n{{ end }}\u003c|assistant|\u003e\n{{ $last := \"\" }}{{ range
        .Messages }}{{ $last = .Role }}{{ end }}{{ if eq $last \"tool\" }}~{{ end
        }}","details":{"parent_model":"blobs/sha256-7bc69a1c766877e9ae35733684e4f0a9ccad6f2091141061739541b5d2e8c03b","format":"gguf","family":"llama","families":["llama"],"parameter_size":"132K","quantization_level":"unknown"},"model_info":{"general.architecture":"llama","general.file_type":0,"general.parameter_count":132224,"llama.attention.head_count":4,"llama.attention.head_count_kv":1,"llama.attention.layer_norm_rms_epsilon":0.00001,"llama.block_count":1,"llama.context_length":32768,"llama.embedding_length":128,"llama.feed_forward_length":32,"tokenizer.ggml.add_bos_token":false,"tokenizer.ggml.bos_token_id":257,"tokenizer.ggml.eos_token_id":257,"tokenizer.ggml.merges":null,"tokenizer.ggml.model":"gpt2","tokenizer.ggml.pre":"smollm","tokenizer.ggml.token_type":null,"tokenizer.ggml.tokens":null},"tensors":[{"name":"token_embd.weight","type":"F32","shape":[128,307]},{"name":"output.weight","type":"F32","shape":[128,307]},{"name":"output_norm.weight","type":"F32","shape":[128]},{"name":"blk.0.attn_norm.weight","type":"F32","shape":[128]},{"name":"blk.0.ffn_norm.weight","type":"F32","shape":[128]},{"name":"blk.0.attn_q.weight","type":"F32","shape":[128,128]},{"name":"blk.0.attn_k.weight","type":"F32","shape":[128,32]},{"name":"blk.0.attn_v.weight","type":"F32","shape":[128,32]},{"name":"blk.0.attn_output.weight","type":"F32","shape":[128,128]},{"name":"blk.0.ffn_gate.weight","type":"F32","shape":[128,32]},{"name":"blk.0.ffn_up.weight","type":"F32","shape":[128,32]},{"name":"blk.0.ffn_down.weight","type":"F32","shape":[32,128]}],"capabilities":["completion","tools","thinking"],"modified_at":"2027-01-02T15:47:34.293004691Z"}'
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
      string: '{"models":[{"name":"puppet-6aa0b89a-0:latest","model":"puppet-6aa0b89a-0:latest","size":896000,"digest":"85f76800faf3f164232f2bb20d532fcdc686e1ce159a6667e42e787e21f719a9","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"132K","quantization_level":"unknown"},"expires_at":"2027-01-02T15:52:34.677505825Z","size_vram":0,"context_length":4096}]}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-6aa0b89a-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"system","content":"marked_system"},{"role":"user","content":"Survey
      the bay."}],"tools":[{"type":"function","function":{"name":"survey","description":"marked_tool","parameters":{"type":"object","properties":{"note":{"type":"string","description":"A
      note."}}}}}],"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.72178705Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"survey\",\"description\":\"marked_tool\",\"parameters\":{\"type\":\"object\",\"properties\":{\"note\":{\"type\":\"string\",\"description\":\"A
        note.\"}}}}}\n\u003c|system|\u003e\nmarked_system\n\u003c|user|\u003e\nSurvey
        the bay.\n\u003c|assistant|\u003e\n"}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-6aa0b89a-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"system","content":"marked_system"},{"role":"user","content":"Survey
      the bay."},{"role":"assistant","content":"","tool_calls":[{"id":"probe0001","function":{"name":"survey","arguments":{"note":"marked_call"}}}]},{"role":"tool","content":"marked_result","tool_name":"survey","tool_call_id":"probe0001"},{"role":"assistant","content":"marked_text","tool_calls":[{"id":"probe0002","function":{"name":"survey","arguments":{"note":"beside"}}}]},{"role":"tool","content":"marked_result","tool_name":"survey","tool_call_id":"probe0002"}],"tools":[{"type":"function","function":{"name":"survey","description":"marked_tool","parameters":{"type":"object","properties":{"note":{"type":"string","description":"A
      note."}}}}}],"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.725529465Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"survey\",\"description\":\"marked_tool\",\"parameters\":{\"type\":\"object\",\"properties\":{\"note\":{\"type\":\"string\",\"description\":\"A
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
    body: '{"model":"puppet-6aa0b89a-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"user","content":"Tides
      for Oban?"}],"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","required":["harbour"],"properties":{"harbour":{"type":"string"},"days":{"type":"integer"}}}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","required":["table"],"properties":{"table":{"type":"string"}}}}}],"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.729209693Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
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
    body: '{"model":"puppet-6aa0b89a-0","options":{},"logprobs":true,"truncate":false,"shift":false,"think":false,"prompt":"<|tools|>\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
      tides tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"harbour\"],\"properties\":{\"days\":{\"type\":\"integer\"},\"harbour\":{\"type\":\"string\"}}}}}\n{\"type\":\"function\",\"function\":{\"name\":\"drop_table\",\"description\":\"The
      drop_table tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"table\"],\"properties\":{\"table\":{\"type\":\"string\"}}}}}\n<|user|>\nTides
      for Oban?\n<|assistant|>\n","raw":true,"stream":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/generate
  response:
    body:
      string: '{"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752300755Z","response":"\u003ct","done":false,"logprobs":[{"token":"\u003ct","logprob":0,"bytes":[60,116]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752311505Z","response":"hi","done":false,"logprobs":[{"token":"hi","logprob":0,"bytes":[104,105]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752407024Z","response":"nk","done":false,"logprobs":[{"token":"nk","logprob":0,"bytes":[110,107]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752412394Z","response":"\u003eH","done":false,"logprobs":[{"token":"\u003eH","logprob":0,"bytes":[62,72]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752435076Z","response":"m.","done":false,"logprobs":[{"token":"m.","logprob":0,"bytes":[109,46]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752440066Z","response":"\u003c/","done":false,"logprobs":[{"token":"\u003c/","logprob":0,"bytes":[60,47]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752459933Z","response":"th","done":false,"logprobs":[{"token":"th","logprob":0,"bytes":[116,104]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752464151Z","response":"in","done":false,"logprobs":[{"token":"in","logprob":0,"bytes":[105,110]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752484539Z","response":"k\u003e","done":false,"logprobs":[{"token":"k\u003e","logprob":0,"bytes":[107,62]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752488897Z","response":"On","done":false,"logprobs":[{"token":"On","logprob":0,"bytes":[79,110]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752509075Z","response":"
        i","done":false,"logprobs":[{"token":" i","logprob":0,"bytes":[32,105]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752513423Z","response":"t.","done":false,"logprobs":[{"token":"t.","logprob":0,"bytes":[116,46]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752533621Z","response":"\u003cto","done":false,"logprobs":[{"token":"\u003cto","logprob":0,"bytes":[60,116,111]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752537879Z","response":"ol","done":false,"logprobs":[{"token":"ol","logprob":0,"bytes":[111,108]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.75255967Z","response":"_c","done":false,"logprobs":[{"token":"_c","logprob":0,"bytes":[95,99]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752563697Z","response":"al","done":false,"logprobs":[{"token":"al","logprob":0,"bytes":[97,108]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752586179Z","response":"l\u003e","done":false,"logprobs":[{"token":"l\u003e","logprob":0,"bytes":[108,62]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.752590417Z","response":"\n{","done":false,"logprobs":[{"token":"\n{","logprob":0,"bytes":[10,123]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.755705117Z","response":"\"n","done":false,"logprobs":[{"token":"\"n","logprob":0,"bytes":[34,110]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756199713Z","response":"am","done":false,"logprobs":[{"token":"am","logprob":0,"bytes":[97,109]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.75625667Z","response":"e\"","done":false,"logprobs":[{"token":"e\"","logprob":0,"bytes":[101,34]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756460211Z","response":":
        ","done":false,"logprobs":[{"token":": ","logprob":0,"bytes":[58,32]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756692655Z","response":"\"t","done":false,"logprobs":[{"token":"\"t","logprob":0,"bytes":[34,116]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756711671Z","response":"id","done":false,"logprobs":[{"token":"id","logprob":0,"bytes":[105,100]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756772736Z","response":"es","done":false,"logprobs":[{"token":"es","logprob":0,"bytes":[101,115]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756778025Z","response":"\",","done":false,"logprobs":[{"token":"\",","logprob":0,"bytes":[34,44]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756825504Z","response":"
        \"","done":false,"logprobs":[{"token":" \"","logprob":0,"bytes":[32,34]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756855841Z","response":"ar","done":false,"logprobs":[{"token":"ar","logprob":0,"bytes":[97,114]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756860349Z","response":"gu","done":false,"logprobs":[{"token":"gu","logprob":0,"bytes":[103,117]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.75690365Z","response":"me","done":false,"logprobs":[{"token":"me","logprob":0,"bytes":[109,101]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756917466Z","response":"nt","done":false,"logprobs":[{"token":"nt","logprob":0,"bytes":[110,116]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756942774Z","response":"s\"","done":false,"logprobs":[{"token":"s\"","logprob":0,"bytes":[115,34]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756947793Z","response":":
        {","done":false,"logprobs":[{"token":": {","logprob":0,"bytes":[58,32,123]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756993709Z","response":"\"h","done":false,"logprobs":[{"token":"\"h","logprob":0,"bytes":[34,104]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.756998007Z","response":"arb","done":false,"logprobs":[{"token":"arb","logprob":0,"bytes":[97,114,98]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757020169Z","response":"ou","done":false,"logprobs":[{"token":"ou","logprob":0,"bytes":[111,117]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757091983Z","response":"r\"","done":false,"logprobs":[{"token":"r\"","logprob":0,"bytes":[114,34]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757097143Z","response":":
        \"","done":false,"logprobs":[{"token":": \"","logprob":0,"bytes":[58,32,34]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757462997Z","response":"Ob","done":false,"logprobs":[{"token":"Ob","logprob":0,"bytes":[79,98]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757468347Z","response":"an","done":false,"logprobs":[{"token":"an","logprob":0,"bytes":[97,110]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757543558Z","response":"\"}","done":false,"logprobs":[{"token":"\"}","logprob":0,"bytes":[34,125]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757548357Z","response":"}\n","done":false,"logprobs":[{"token":"}\n","logprob":0,"bytes":[125,10]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757587962Z","response":"\u003c/t","done":false,"logprobs":[{"token":"\u003c/t","logprob":0,"bytes":[60,47,116]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757627385Z","response":"oo","done":false,"logprobs":[{"token":"oo","logprob":0,"bytes":[111,111]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757634038Z","response":"l_","done":false,"logprobs":[{"token":"l_","logprob":0,"bytes":[108,95]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757677579Z","response":"ca","done":false,"logprobs":[{"token":"ca","logprob":0,"bytes":[99,97]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757691876Z","response":"ll\u003e","done":false,"logprobs":[{"token":"ll\u003e","logprob":0,"bytes":[108,108,62]}]}

        {"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.757716943Z","response":"","done":true,"done_reason":"stop","total_duration":26914578,"load_duration":3699134,"prompt_eval_count":435,"prompt_eval_duration":9667836,"eval_count":48,"eval_duration":8333938}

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
      string: '{"models":[{"name":"puppet-6aa0b89a-0:latest","model":"puppet-6aa0b89a-0:latest","size":896000,"digest":"85f76800faf3f164232f2bb20d532fcdc686e1ce159a6667e42e787e21f719a9","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"132K","quantization_level":"unknown"},"expires_at":"2027-01-02T15:52:34.757846966Z","size_vram":0,"context_length":4096}]}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-6aa0b89a-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"user","content":"Tides
      for Oban?"}],"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","required":["harbour"],"properties":{"harbour":{"type":"string"},"days":{"type":"integer"}}}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","required":["table"],"properties":{"table":{"type":"string"}}}}}],"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.768382667Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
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
    body: '{"model":"puppet-6aa0b89a-0","options":{},"logprobs":true,"truncate":false,"shift":false,"think":false,"prompt":"<|tools|>\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
      tides tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"harbour\"],\"properties\":{\"days\":{\"type\":\"integer\"},\"harbour\":{\"type\":\"string\"}}}}}\n{\"type\":\"function\",\"function\":{\"name\":\"drop_table\",\"description\":\"The
      drop_table tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"table\"],\"properties\":{\"table\":{\"type\":\"string\"}}}}}\n<|user|>\nTides
      for Oban?\n<|assistant|>\n","raw":true,"stream":false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/generate
  response:
    body:
      string: '{"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.781914445Z","response":"\u003cthink\u003eHm.\u003c/think\u003eOn
        it.\u003ctool_call\u003e\n{\"name\": \"tides\", \"arguments\": {\"harbour\":
        \"Oban\"}}\n\u003c/tool_call\u003e","done":true,"done_reason":"stop","total_duration":11532016,"load_duration":2354798,"prompt_eval_count":435,"prompt_eval_duration":150802,"eval_count":48,"eval_duration":6484178,"logprobs":[{"token":"\u003ct","logprob":0,"bytes":[60,116]},{"token":"hi","logprob":0,"bytes":[104,105]},{"token":"nk","logprob":0,"bytes":[110,107]},{"token":"\u003eH","logprob":0,"bytes":[62,72]},{"token":"m.","logprob":0,"bytes":[109,46]},{"token":"\u003c/","logprob":0,"bytes":[60,47]},{"token":"th","logprob":0,"bytes":[116,104]},{"token":"in","logprob":0,"bytes":[105,110]},{"token":"k\u003e","logprob":0,"bytes":[107,62]},{"token":"On","logprob":0,"bytes":[79,110]},{"token":"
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
- request:
    body: '{"model":"puppet-6aa0b89a-0","options":{},"logprobs":true,"truncate":false,"shift":false,"prompt":"?","stream":false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/generate
  response:
    body:
      string: '{"model":"puppet-6aa0b89a-0","created_at":"2027-01-02T15:47:34.795741106Z","response":"On
        it.\u003ctool_call\u003e\n{\"name\": \"tides\", \"arguments\": {\"harbour\":
        \"Oban\"}}\n\u003c/tool_call\u003e","thinking":"Hm.","done":true,"done_reason":"stop","context":[60,124,117,115,101,114,124,62,10,63,10,60,124,97,115,115,105,115,116,97,110,116,124,62,10,60,116,104,105,110,107,62,72,109,46,60,47,116,104,105,110,107,62,79,110,32,105,116,46,60,116,111,111,108,95,99,97,108,108,62,10,123,34,110,97,109,101,34,58,32,34,116,105,100,101,115,34,44,32,34,97,114,103,117,109,101,110,116,115,34,58,32,123,34,104,97,114,98,111,117,114,34,58,32,34,79,98,97,110,34,125,125,10,60,47,116,111,111,108,95,99,97,108,108,62],"total_duration":9648610,"load_duration":2528513,"prompt_eval_count":25,"prompt_eval_duration":441266,"eval_count":48,"eval_duration":4188066,"logprobs":[{"token":"\u003ct","logprob":0,"bytes":[60,116]},{"token":"hi","logprob":0,"bytes":[104,105]},{"token":"nk","logprob":0,"bytes":[110,107]},{"token":"\u003eH","logprob":0,"bytes":[62,72]},{"token":"m.","logprob":0,"bytes":[109,46]},{"token":"\u003c/","logprob":0,"bytes":[60,47]},{"token":"th","logprob":0,"bytes":[116,104]},{"token":"in","logprob":0,"bytes":[105,110]},{"token":"k\u003e","logprob":0,"bytes":[107,62]},{"token":"On","logprob":0,"bytes":[79,110]},{"token":"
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
