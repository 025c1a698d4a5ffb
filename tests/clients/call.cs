// Ranks a tender and gets an estimate through the generated client: call URL TENDER
using System;
using System.IO;
using System.Net.Http;
using System.Text.Json;
using Microsoft.Extensions.DependencyInjection;
using Org.OpenAPITools.Api;
using Org.OpenAPITools.Client;
using Org.OpenAPITools.Extensions;
using Org.OpenAPITools.Model;

HttpClient.DefaultProxy = new System.Net.WebProxy();
var services = new ServiceCollection().AddLogging();
services.AddApi(api => api.AddTokens(new BearerToken("none")).AddApiHttpClients(http => http.BaseAddress = new Uri(args[0])));
var client = services.BuildServiceProvider();
var json = client.GetRequiredService<JsonSerializerOptionsProvider>().Options;

var tender = JsonSerializer.Deserialize<RankRequest>(File.ReadAllText(args[1]), json)!;
var ranked = await client.GetRequiredService<IContractorsApi>().RankV1ContractorsRankPostAsync(tender);
var duration = client.GetRequiredService<IDurationApi>();
var project = new Project(inputs: new() { ["floors_above"] = 12 });
var estimated = await duration.EstimateV1DurationEstimatePostAsync(new(model: "taipei-buildings", projects: [project]));
var refused = await duration.EstimateV1DurationEstimatePostAsync(new(model: "unknown", projects: [project]));
// The generated `HttpStatusCode4XX()` is always null: its test of the status has its bounds the wrong way round.
var problem = JsonSerializer.Deserialize<Problem>(refused.RawContent, json)!;
object?[] results = [ranked.Ok()!.RankResponse!.Award.Winner, estimated.Ok()!.Estimates[0].Days, problem.Status];
Console.WriteLine(JsonSerializer.Serialize(results));
