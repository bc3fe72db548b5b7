interactions:
- request:
    body: '{"model":"puppet-1424206f-0","stream":true,"options":{},"messages":[{"role":"user","content":"?"}],"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","required":["harbour"],"properties":{"harbour":{"type":"string"},"days":{"type":"integer"}}}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","required":["table"],"properties":{"table":{"type":"string"}}}}}],"think":true,"logprobs":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.461953632Z","message":{"role":"assistant","content":"","thinking":"H"},"done":false,"logprobs":[{"token":"\u003eH","logprob":0,"bytes":[62,72]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.463274494Z","message":{"role":"assistant","content":"","thinking":"m."},"done":false,"logprobs":[{"token":"m.","logprob":0,"bytes":[109,46]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.47460374Z","message":{"role":"assistant","content":"On"},"done":false,"logprobs":[{"token":"On","logprob":0,"bytes":[79,110]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474618878Z","message":{"role":"assistant","content":"
        i"},"done":false,"logprobs":[{"token":" i","logprob":0,"bytes":[32,105]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474687346Z","message":{"role":"assistant","content":"t."},"done":false,"logprobs":[{"token":"t.","logprob":0,"bytes":[116,46]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474693568Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\u003cto","logprob":0,"bytes":[60,116,111]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474722472Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ol","logprob":0,"bytes":[111,108]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474745796Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"_c","logprob":0,"bytes":[95,99]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474773488Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"al","logprob":0,"bytes":[97,108]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474778587Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"l\u003e","logprob":0,"bytes":[108,62]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474805998Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\n{","logprob":0,"bytes":[10,123]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474811459Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"n","logprob":0,"bytes":[34,110]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474836736Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"am","logprob":0,"bytes":[97,109]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474841836Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"e\"","logprob":0,"bytes":[101,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474866842Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":":
        ","logprob":0,"bytes":[58,32]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474871982Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"t","logprob":0,"bytes":[34,116]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474897249Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"id","logprob":0,"bytes":[105,100]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.47490826Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"es","logprob":0,"bytes":[101,115]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474930451Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\",","logprob":0,"bytes":[34,44]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474938807Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"
        \"","logprob":0,"bytes":[32,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474959966Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ar","logprob":0,"bytes":[97,114]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474965577Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"gu","logprob":0,"bytes":[103,117]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474986166Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"me","logprob":0,"bytes":[109,101]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.474990904Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"nt","logprob":0,"bytes":[110,116]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.475011393Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"s\"","logprob":0,"bytes":[115,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.475016563Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":":
        {","logprob":0,"bytes":[58,32,123]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.475043012Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"h","logprob":0,"bytes":[34,104]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.475047841Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"arb","logprob":0,"bytes":[97,114,98]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.475069061Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ou","logprob":0,"bytes":[111,117]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.47507397Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"r\"","logprob":0,"bytes":[114,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.475094498Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":":
        \"","logprob":0,"bytes":[58,32,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.475099267Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"Ob","logprob":0,"bytes":[79,98]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.475122721Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"an","logprob":0,"bytes":[97,110]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.475127951Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"}","logprob":0,"bytes":[34,125]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.47514873Z","message":{"role":"assistant","content":"","tool_calls":[{"id":"call_7izwjurh","function":{"index":0,"name":"tides","arguments":{"harbour":"Oban"}}}]},"done":false,"logprobs":[{"token":"}\n","logprob":0,"bytes":[125,10]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.48531018Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\u003c/t","logprob":0,"bytes":[60,47,116]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.48613269Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"oo","logprob":0,"bytes":[111,111]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.486785461Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"l_","logprob":0,"bytes":[108,95]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.489948462Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ca","logprob":0,"bytes":[99,97]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.49023605Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ll\u003e","logprob":0,"bytes":[108,108,62]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.490420896Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop","total_duration":513844016,"load_duration":439324952,"prompt_eval_count":421,"prompt_eval_duration":42710875,"eval_count":48,"eval_duration":11938465}

        '
    headers:
      content-type:
      - application/x-ndjson
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-1424206f-0","stream":true,"options":{},"messages":[{"role":"user","content":"?"}],"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","required":["harbour"],"properties":{"harbour":{"type":"string"},"days":{"type":"integer"}}}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","required":["table"],"properties":{"table":{"type":"string"}}}}}],"think":true,"logprobs":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.524286275Z","message":{"role":"assistant","content":"","thinking":"H"},"done":false,"logprobs":[{"token":"\u003eH","logprob":0,"bytes":[62,72]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.52494634Z","message":{"role":"assistant","content":"","thinking":"m."},"done":false,"logprobs":[{"token":"m.","logprob":0,"bytes":[109,46]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.524975054Z","message":{"role":"assistant","content":"On"},"done":false,"logprobs":[{"token":"On","logprob":0,"bytes":[79,110]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525002896Z","message":{"role":"assistant","content":"
        i"},"done":false,"logprobs":[{"token":" i","logprob":0,"bytes":[32,105]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525007515Z","message":{"role":"assistant","content":"t."},"done":false,"logprobs":[{"token":"t.","logprob":0,"bytes":[116,46]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525029887Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\u003cto","logprob":0,"bytes":[60,116,111]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525034506Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ol","logprob":0,"bytes":[111,108]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525054833Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"_c","logprob":0,"bytes":[95,99]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525059482Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"al","logprob":0,"bytes":[97,108]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525080682Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"l\u003e","logprob":0,"bytes":[108,62]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525086403Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\n{","logprob":0,"bytes":[10,123]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525136336Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"n","logprob":0,"bytes":[34,110]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525141546Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"am","logprob":0,"bytes":[97,109]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525165941Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"e\"","logprob":0,"bytes":[101,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525171201Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":":
        ","logprob":0,"bytes":[58,32]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525194705Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"t","logprob":0,"bytes":[34,116]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525199595Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"id","logprob":0,"bytes":[105,100]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525220684Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"es","logprob":0,"bytes":[101,115]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525226314Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\",","logprob":0,"bytes":[34,44]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525244699Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"
        \"","logprob":0,"bytes":[32,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525249688Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ar","logprob":0,"bytes":[97,114]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525267251Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"gu","logprob":0,"bytes":[103,117]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.52527213Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"me","logprob":0,"bytes":[109,101]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525284894Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"nt","logprob":0,"bytes":[110,116]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525289332Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"s\"","logprob":0,"bytes":[115,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525303138Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":":
        {","logprob":0,"bytes":[58,32,123]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525310171Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"h","logprob":0,"bytes":[34,104]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.52532528Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"arb","logprob":0,"bytes":[97,114,98]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525329988Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ou","logprob":0,"bytes":[111,117]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525344355Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"r\"","logprob":0,"bytes":[114,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525349495Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":":
        \"","logprob":0,"bytes":[58,32,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525361999Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"Ob","logprob":0,"bytes":[79,98]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525366517Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"an","logprob":0,"bytes":[97,110]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525379261Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\"}","logprob":0,"bytes":[34,125]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525384581Z","message":{"role":"assistant","content":"","tool_calls":[{"id":"call_751aq1ep","function":{"index":0,"name":"tides","arguments":{"harbour":"Oban"}}}]},"done":false,"logprobs":[{"token":"}\n","logprob":0,"bytes":[125,10]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525427411Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"\u003c/t","logprob":0,"bytes":[60,47,116]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525432691Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"oo","logprob":0,"bytes":[111,111]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525445855Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"l_","logprob":0,"bytes":[108,95]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525450554Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ca","logprob":0,"bytes":[99,97]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525463358Z","message":{"role":"assistant","content":""},"done":false,"logprobs":[{"token":"ll\u003e","logprob":0,"bytes":[108,108,62]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.525467987Z","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop","total_duration":17516237,"load_duration":11014948,"prompt_eval_count":421,"prompt_eval_duration":185717,"eval_count":48,"eval_duration":2337024}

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
    body: '{"model":"puppet-1424206f-0"}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/show
  response:
    body:
      string: '{"modelfile":"# Modelfile generated by \"ollama show\"\n# To build
        a new Modelfile based on this, replace FROM with:\n# FROM puppet-1424206f-0:latest\n\nFROM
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
        }}","details":{"parent_model":"blobs/sha256-7bc69a1c766877e9ae35733684e4f0a9ccad6f2091141061739541b5d2e8c03b","format":"gguf","family":"llama","families":["llama"],"parameter_size":"132K","quantization_level":"unknown"},"model_info":{"general.architecture":"llama","general.file_type":0,"general.parameter_count":132224,"llama.attention.head_count":4,"llama.attention.head_count_kv":1,"llama.attention.layer_norm_rms_epsilon":0.00001,"llama.block_count":1,"llama.context_length":32768,"llama.embedding_length":128,"llama.feed_forward_length":32,"tokenizer.ggml.add_bos_token":false,"tokenizer.ggml.bos_token_id":257,"tokenizer.ggml.eos_token_id":257,"tokenizer.ggml.merges":null,"tokenizer.ggml.model":"gpt2","tokenizer.ggml.pre":"smollm","tokenizer.ggml.token_type":null,"tokenizer.ggml.tokens":null},"tensors":[{"name":"token_embd.weight","type":"F32","shape":[128,307]},{"name":"output.weight","type":"F32","shape":[128,307]},{"name":"output_norm.weight","type":"F32","shape":[128]},{"name":"blk.0.attn_norm.weight","type":"F32","shape":[128]},{"name":"blk.0.ffn_norm.weight","type":"F32","shape":[128]},{"name":"blk.0.attn_q.weight","type":"F32","shape":[128,128]},{"name":"blk.0.attn_k.weight","type":"F32","shape":[128,32]},{"name":"blk.0.attn_v.weight","type":"F32","shape":[128,32]},{"name":"blk.0.attn_output.weight","type":"F32","shape":[128,128]},{"name":"blk.0.ffn_gate.weight","type":"F32","shape":[128,32]},{"name":"blk.0.ffn_up.weight","type":"F32","shape":[128,32]},{"name":"blk.0.ffn_down.weight","type":"F32","shape":[32,128]}],"capabilities":["completion","tools","thinking"],"modified_at":"2027-01-02T15:32:31.561190986Z"}'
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
      string: '{"models":[{"name":"puppet-1424206f-0:latest","model":"puppet-1424206f-0:latest","size":896000,"digest":"85f76800faf3f164232f2bb20d532fcdc686e1ce159a6667e42e787e21f719a9","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"132K","quantization_level":"unknown"},"expires_at":"2027-01-02T15:37:32.525543659Z","size_vram":0,"context_length":4096}]}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-1424206f-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"system","content":"marked_system"},{"role":"user","content":"Survey
      the bay."}],"tools":[{"type":"function","function":{"name":"survey","description":"marked_tool","parameters":{"type":"object","properties":{"note":{"type":"string","description":"A
      note."}}}}}],"think":true,"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:32.986145306Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"survey\",\"description\":\"marked_tool\",\"parameters\":{\"type\":\"object\",\"properties\":{\"note\":{\"type\":\"string\",\"description\":\"A
        note.\"}}}}}\n\u003c|system|\u003e\nmarked_system\n\u003c|user|\u003e\nSurvey
        the bay.\n\u003c|assistant|\u003e\n"}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-1424206f-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"system","content":"marked_system"},{"role":"user","content":"Survey
      the bay."},{"role":"assistant","content":"","tool_calls":[{"id":"probe0001","function":{"name":"survey","arguments":{"note":"marked_call"}}}]},{"role":"tool","content":"marked_result","tool_name":"survey","tool_call_id":"probe0001"},{"role":"assistant","content":"marked_text","tool_calls":[{"id":"probe0002","function":{"name":"survey","arguments":{"note":"beside"}}}]},{"role":"tool","content":"marked_result","tool_name":"survey","tool_call_id":"probe0002"}],"tools":[{"type":"function","function":{"name":"survey","description":"marked_tool","parameters":{"type":"object","properties":{"note":{"type":"string","description":"A
      note."}}}}}],"think":true,"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.001543308Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"survey\",\"description\":\"marked_tool\",\"parameters\":{\"type\":\"object\",\"properties\":{\"note\":{\"type\":\"string\",\"description\":\"A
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
    body: '{"model":"puppet-1424206f-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"user","content":"?"}],"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","required":["harbour"],"properties":{"harbour":{"type":"string"},"days":{"type":"integer"}}}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","required":["table"],"properties":{"table":{"type":"string"}}}}}],"think":true,"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.015961806Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
        tides tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"harbour\"],\"properties\":{\"days\":{\"type\":\"integer\"},\"harbour\":{\"type\":\"string\"}}}}}\n{\"type\":\"function\",\"function\":{\"name\":\"drop_table\",\"description\":\"The
        drop_table tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"table\"],\"properties\":{\"table\":{\"type\":\"string\"}}}}}\n\u003c|user|\u003e\n?\n\u003c|assistant|\u003e\n"}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-1424206f-0","options":{},"logprobs":true,"truncate":false,"shift":false,"think":false,"prompt":"<|tools|>\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
      tides tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"harbour\"],\"properties\":{\"days\":{\"type\":\"integer\"},\"harbour\":{\"type\":\"string\"}}}}}\n{\"type\":\"function\",\"function\":{\"name\":\"drop_table\",\"description\":\"The
      drop_table tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"table\"],\"properties\":{\"table\":{\"type\":\"string\"}}}}}\n<|user|>\n?\n<|assistant|>\n","raw":true,"stream":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/generate
  response:
    body:
      string: '{"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.035781134Z","response":"\u003ct","done":false,"logprobs":[{"token":"\u003ct","logprob":0,"bytes":[60,116]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068245871Z","response":"hi","done":false,"logprobs":[{"token":"hi","logprob":0,"bytes":[104,105]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068265838Z","response":"nk","done":false,"logprobs":[{"token":"nk","logprob":0,"bytes":[110,107]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068337182Z","response":"\u003eH","done":false,"logprobs":[{"token":"\u003eH","logprob":0,"bytes":[62,72]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068341821Z","response":"m.","done":false,"logprobs":[{"token":"m.","logprob":0,"bytes":[109,46]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068365164Z","response":"\u003c/","done":false,"logprobs":[{"token":"\u003c/","logprob":0,"bytes":[60,47]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068369622Z","response":"th","done":false,"logprobs":[{"token":"th","logprob":0,"bytes":[116,104]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.06838981Z","response":"in","done":false,"logprobs":[{"token":"in","logprob":0,"bytes":[105,110]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068394599Z","response":"k\u003e","done":false,"logprobs":[{"token":"k\u003e","logprob":0,"bytes":[107,62]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068420167Z","response":"On","done":false,"logprobs":[{"token":"On","logprob":0,"bytes":[79,110]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068424395Z","response":"
        i","done":false,"logprobs":[{"token":" i","logprob":0,"bytes":[32,105]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068444122Z","response":"t.","done":false,"logprobs":[{"token":"t.","logprob":0,"bytes":[116,46]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.06844867Z","response":"\u003cto","done":false,"logprobs":[{"token":"\u003cto","logprob":0,"bytes":[60,116,111]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068472245Z","response":"ol","done":false,"logprobs":[{"token":"ol","logprob":0,"bytes":[111,108]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068498834Z","response":"_c","done":false,"logprobs":[{"token":"_c","logprob":0,"bytes":[95,99]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068532618Z","response":"al","done":false,"logprobs":[{"token":"al","logprob":0,"bytes":[97,108]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068541134Z","response":"l\u003e","done":false,"logprobs":[{"token":"l\u003e","logprob":0,"bytes":[108,62]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068563115Z","response":"\n{","done":false,"logprobs":[{"token":"\n{","logprob":0,"bytes":[10,123]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068567743Z","response":"\"n","done":false,"logprobs":[{"token":"\"n","logprob":0,"bytes":[34,110]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068588171Z","response":"am","done":false,"logprobs":[{"token":"am","logprob":0,"bytes":[97,109]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068637724Z","response":"e\"","done":false,"logprobs":[{"token":"e\"","logprob":0,"bytes":[101,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068664404Z","response":":
        ","done":false,"logprobs":[{"token":": ","logprob":0,"bytes":[58,32]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068668933Z","response":"\"t","done":false,"logprobs":[{"token":"\"t","logprob":0,"bytes":[34,116]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068690834Z","response":"id","done":false,"logprobs":[{"token":"id","logprob":0,"bytes":[105,100]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068695312Z","response":"es","done":false,"logprobs":[{"token":"es","logprob":0,"bytes":[101,115]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068712915Z","response":"\",","done":false,"logprobs":[{"token":"\",","logprob":0,"bytes":[34,44]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068717153Z","response":"
        \"","done":false,"logprobs":[{"token":" \"","logprob":0,"bytes":[32,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068729166Z","response":"ar","done":false,"logprobs":[{"token":"ar","logprob":0,"bytes":[97,114]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068733303Z","response":"gu","done":false,"logprobs":[{"token":"gu","logprob":0,"bytes":[103,117]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068745646Z","response":"me","done":false,"logprobs":[{"token":"me","logprob":0,"bytes":[109,101]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068749694Z","response":"nt","done":false,"logprobs":[{"token":"nt","logprob":0,"bytes":[110,116]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068761807Z","response":"s\"","done":false,"logprobs":[{"token":"s\"","logprob":0,"bytes":[115,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068768078Z","response":":
        {","done":false,"logprobs":[{"token":": {","logprob":0,"bytes":[58,32,123]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068781213Z","response":"\"h","done":false,"logprobs":[{"token":"\"h","logprob":0,"bytes":[34,104]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068785311Z","response":"arb","done":false,"logprobs":[{"token":"arb","logprob":0,"bytes":[97,114,98]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068798395Z","response":"ou","done":false,"logprobs":[{"token":"ou","logprob":0,"bytes":[111,117]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068802563Z","response":"r\"","done":false,"logprobs":[{"token":"r\"","logprob":0,"bytes":[114,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068816218Z","response":":
        \"","done":false,"logprobs":[{"token":": \"","logprob":0,"bytes":[58,32,34]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068820306Z","response":"Ob","done":false,"logprobs":[{"token":"Ob","logprob":0,"bytes":[79,98]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.06883305Z","response":"an","done":false,"logprobs":[{"token":"an","logprob":0,"bytes":[97,110]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068837408Z","response":"\"}","done":false,"logprobs":[{"token":"\"}","logprob":0,"bytes":[34,125]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068849791Z","response":"}\n","done":false,"logprobs":[{"token":"}\n","logprob":0,"bytes":[125,10]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.06885428Z","response":"\u003c/t","done":false,"logprobs":[{"token":"\u003c/t","logprob":0,"bytes":[60,47,116]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068866382Z","response":"oo","done":false,"logprobs":[{"token":"oo","logprob":0,"bytes":[111,111]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.06887048Z","response":"l_","done":false,"logprobs":[{"token":"l_","logprob":0,"bytes":[108,95]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068882673Z","response":"ca","done":false,"logprobs":[{"token":"ca","logprob":0,"bytes":[99,97]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068886981Z","response":"ll\u003e","done":false,"logprobs":[{"token":"ll\u003e","logprob":0,"bytes":[108,108,62]}]}

        {"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.068900797Z","response":"","done":true,"done_reason":"stop","total_duration":50632714,"load_duration":12144031,"prompt_eval_count":421,"prompt_eval_duration":208871,"eval_count":48,"eval_duration":2606954}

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
      string: '{"models":[{"name":"puppet-1424206f-0:latest","model":"puppet-1424206f-0:latest","size":896000,"digest":"85f76800faf3f164232f2bb20d532fcdc686e1ce159a6667e42e787e21f719a9","details":{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"132K","quantization_level":"unknown"},"expires_at":"2027-01-02T15:37:33.068962612Z","size_vram":0,"context_length":4096}]}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-1424206f-0","options":{"num_predict":1},"truncate":false,"shift":false,"messages":[{"role":"user","content":"?"}],"tools":[{"type":"function","function":{"name":"tides","description":"The
      tides tool.","parameters":{"type":"object","required":["harbour"],"properties":{"harbour":{"type":"string"},"days":{"type":"integer"}}}}},{"type":"function","function":{"name":"drop_table","description":"The
      drop_table tool.","parameters":{"type":"object","required":["table"],"properties":{"table":{"type":"string"}}}}}],"think":true,"stream":false,"_debug_render_only":true}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/chat
  response:
    body:
      string: '{"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.116359569Z","message":{"role":"","content":""},"done":false,"_debug_info":{"rendered_template":"\u003c|tools|\u003e\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
        tides tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"harbour\"],\"properties\":{\"days\":{\"type\":\"integer\"},\"harbour\":{\"type\":\"string\"}}}}}\n{\"type\":\"function\",\"function\":{\"name\":\"drop_table\",\"description\":\"The
        drop_table tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"table\"],\"properties\":{\"table\":{\"type\":\"string\"}}}}}\n\u003c|user|\u003e\n?\n\u003c|assistant|\u003e\n"}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"puppet-1424206f-0","options":{},"logprobs":true,"truncate":false,"shift":false,"think":false,"prompt":"<|tools|>\n{\"type\":\"function\",\"function\":{\"name\":\"tides\",\"description\":\"The
      tides tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"harbour\"],\"properties\":{\"days\":{\"type\":\"integer\"},\"harbour\":{\"type\":\"string\"}}}}}\n{\"type\":\"function\",\"function\":{\"name\":\"drop_table\",\"description\":\"The
      drop_table tool.\",\"parameters\":{\"type\":\"object\",\"required\":[\"table\"],\"properties\":{\"table\":{\"type\":\"string\"}}}}}\n<|user|>\n?\n<|assistant|>\n","raw":true,"stream":false}'
    headers: {}
    method: POST
    uri: http://127.0.0.1:1/api/generate
  response:
    body:
      string: '{"model":"puppet-1424206f-0","created_at":"2027-01-02T15:32:33.163452527Z","response":"\u003cthink\u003eHm.\u003c/think\u003eOn
        it.\u003ctool_call\u003e\n{\"name\": \"tides\", \"arguments\": {\"harbour\":
        \"Oban\"}}\n\u003c/tool_call\u003e","done":true,"done_reason":"stop","total_duration":41052903,"load_duration":7166745,"prompt_eval_count":421,"prompt_eval_duration":139641,"eval_count":48,"eval_duration":12864830,"logprobs":[{"token":"\u003ct","logprob":0,"bytes":[60,116]},{"token":"hi","logprob":0,"bytes":[104,105]},{"token":"nk","logprob":0,"bytes":[110,107]},{"token":"\u003eH","logprob":0,"bytes":[62,72]},{"token":"m.","logprob":0,"bytes":[109,46]},{"token":"\u003c/","logprob":0,"bytes":[60,47]},{"token":"th","logprob":0,"bytes":[116,104]},{"token":"in","logprob":0,"bytes":[105,110]},{"token":"k\u003e","logprob":0,"bytes":[107,62]},{"token":"On","logprob":0,"bytes":[79,110]},{"token":"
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
