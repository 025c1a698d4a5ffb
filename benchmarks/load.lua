-- wrk sends the lines of a file in turn, each as the body of one POST.
local requests, turn = {}, 0

function init(arguments)
  for line in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, nil, line)
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  local function ms(percentile) return latency:percentile(percentile) / 1e3 end
  print(summary.requests / summary.duration * 1e6, ms(50), ms(95), ms(99), failed)
end
