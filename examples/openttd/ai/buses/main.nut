/* Lines stay inside one town, whose streets already connect the stops, so no pathfinder is needed. */

const LINE_BUDGET = 20000;
const TOWN_RADIUS = 7;
const MIN_LINE_LENGTH = 6;

class TownBuses extends AIController {
	function Start() {
		AIRoad.SetCurrentRoadType(AIRoad.ROADTYPE_ROAD);
		while (true) {
			this.SettleLoan();
			if (AICompany.GetBankBalance(AICompany.COMPANY_SELF) >= LINE_BUDGET) this.OpenLine(this.PickTown());
			this.Sleep(300 + AIBase.RandRange(600));
		}
	}

	function Save() { return {}; }

	/* Keeps the money for one line at hand, and no more debt than that takes. */
	function SettleLoan() {
		local spare = AICompany.GetBankBalance(AICompany.COMPANY_SELF) - LINE_BUDGET;
		local wanted = max(0, AICompany.GetLoanAmount() - spare);
		AICompany.SetMinimumLoanAmount(min(wanted, AICompany.GetMaxLoanAmount()));
	}

	function PickTown() {
		local towns = AITownList();
		towns.Valuate(AITown.GetPopulation);
		towns.KeepAboveValue(400);
		towns.Valuate(AIBase.RandItem);
		return towns.Begin();
	}

	function OpenLine(town) {
		if (!AITown.IsValidTown(town)) return;
		local streets = this.Streets(town);
		streets.Valuate(AIBase.RandItem);
		local first = this.BuildStop(streets);
		if (first == null) return;
		streets.Valuate(AIMap.DistanceManhattan, first);
		streets.RemoveBelowValue(MIN_LINE_LENGTH);
		local second = this.BuildStop(streets);
		local depot = second == null ? null : this.BuildDepot(streets);
		if (depot == null) return;
		this.BuyBus(depot, first, second);
		this.BuyBus(depot, second, first);
	}

	function Streets(town) {
		local centre = AITown.GetLocation(town), tiles = AITileList();
		local corner = function (centre, offset) {
			local x = min(max(AIMap.GetTileX(centre) + offset, 1), AIMap.GetMapSizeX() - 2);
			local y = min(max(AIMap.GetTileY(centre) + offset, 1), AIMap.GetMapSizeY() - 2);
			return AIMap.GetTileIndex(x, y);
		};
		tiles.AddRectangle(corner(centre, -TOWN_RADIUS), corner(centre, TOWN_RADIUS));
		tiles.Valuate(AIRoad.IsRoadTile);
		tiles.KeepValue(1);
		return tiles;
	}

	function Neighbours(tile) {
		return [tile + 1, tile - 1, tile + AIMap.GetMapSizeX(), tile - AIMap.GetMapSizeX()];
	}

	function BuildStop(streets) {
		foreach (tile, _ in streets) {
			foreach (front in this.Neighbours(tile)) {
				if (AIRoad.AreRoadTilesConnected(tile, front) &&
					AIRoad.BuildDriveThroughRoadStation(tile, front, AIRoad.ROADVEHTYPE_BUS, AIStation.STATION_NEW)) {
					return tile;
				}
			}
		}
		return null;
	}

	function BuildDepot(streets) {
		foreach (street, _ in streets) {
			foreach (plot in this.Neighbours(street)) {
				if (AITile.IsBuildable(plot) && AITile.GetSlope(plot) == AITile.SLOPE_FLAT &&
					AIRoad.BuildRoad(street, plot) && AIRoad.BuildRoadDepot(plot, street)) {
					return plot;
				}
			}
		}
		return null;
	}

	function BuyBus(depot, from, to) {
		local models = AIEngineList(AIVehicle.VT_ROAD);
		models.Valuate(function (model) {
			return AICargo.HasCargoClass(AIEngine.GetCargoType(model), AICargo.CC_PASSENGERS);
		});
		models.KeepValue(1);
		local bus = AIVehicle.BuildVehicle(depot, models.Begin());
		if (!AIVehicle.IsValidVehicle(bus)) return;
		AIOrder.AppendOrder(bus, from, AIOrder.OF_NON_STOP_INTERMEDIATE);
		AIOrder.AppendOrder(bus, to, AIOrder.OF_NON_STOP_INTERMEDIATE);
		AIVehicle.StartStopVehicle(bus);
	}
}
